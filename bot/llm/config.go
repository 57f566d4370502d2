package llm

import (
	"net/http"
	"time"
)

// Config says how to reach a model. Zero values mean the adapter's defaults.
type Config struct {
	// Model is the provider's id, or the name of an Azure deployment.
	Model string
	// URL is the base address of the API.
	URL string
	Key string
	// MaxOutput limits the tokens of one reply, thinking included.
	MaxOutput int
	// IdleTimeout is how long the provider may stay silent.
	IdleTimeout time.Duration
	// Client carries the requests to an address that the operator did not set. It must follow no redirect.
	Client *http.Client
}
