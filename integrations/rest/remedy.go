package rest

import (
	"net/http"
	"slices"
	"strconv"

	"errand/locales"
)

// Remedy explains a status that is no success, with the next step.
func Remedy(status int) locales.Text {
	switch {
	case status == http.StatusUnprocessableEntity:
		status = http.StatusBadRequest
	case status == http.StatusGone:
		status = http.StatusNotFound
	case !slices.Contains([]int{400, 401, 403, 404, 405, 406, 409, 413, 415, 429}, status):
		return locales.T("http.status." + strconv.Itoa(min(max(status/100, 3), 5)) + "xx")
	}
	return locales.T("http.status." + strconv.Itoa(status))
}
