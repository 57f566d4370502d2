package api

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"errand/locales"
)

// everywhere are the errors that any route can give.
var everywhere = []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusUnprocessableEntity, http.StatusTooManyRequests, http.StatusInternalServerError}

// particular are those that do not follow from an operation's form.
var particular = map[string][]int{
	"send-message":   {http.StatusNotFound, http.StatusServiceUnavailable},
	"stream-message": {http.StatusNotFound},
	"list-audit":     {http.StatusNotFound},
	"export-audit":   {http.StatusNotFound},
}

// documentRefusals lists and explains an operation's errors.
func documentRefusals(_ *huma.OpenAPI, op *huma.Operation) {
	statuses := slices.Concat(everywhere, particular[op.OperationID])
	if op.RequestBody != nil {
		statuses = append(statuses, http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType)
	}
	for _, p := range op.Parameters {
		if p.In == "path" {
			statuses = append(statuses, http.StatusNotFound)
		} else if p.Name == "confirm" {
			statuses = append(statuses, http.StatusConflict)
		}
	}
	problem := op.Responses[strconv.Itoa(http.StatusForbidden)].Content
	for _, status := range statuses {
		response := &huma.Response{Description: locales.English.T("api.status." + strconv.Itoa(status)), Content: problem}
		if status == http.StatusTooManyRequests {
			response.Headers = map[string]*huma.Param{"Retry-After": {Description: locales.English.T("api.retry_after"), Schema: &huma.Schema{Type: huma.TypeInteger}}}
		}
		op.Responses[strconv.Itoa(status)] = response
	}
}
