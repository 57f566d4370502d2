package models

// Tokens are what a model has read and written. Input includes what was cached.
type Tokens struct{ InputTokens, CachedTokens, OutputTokens int64 }

// Totals are what was used in some time.
type Totals struct {
	Calls, Failures int64
	Tokens
}

// Plus adds two totals.
func (t Totals) Plus(o Totals) Totals {
	return Totals{t.Calls + o.Calls, t.Failures + o.Failures, Tokens{t.InputTokens + o.InputTokens, t.CachedTokens + o.CachedTokens, t.OutputTokens + o.OutputTokens}}
}

// UsageHour is a workspace's totals for one hour.
type UsageHour struct {
	Row
	Hour Time
	Totals
}
