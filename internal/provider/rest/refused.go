package rest

import (
	"fmt"
	"net/http"
	"strings"
)

// SaysRefused reports whether the stored text of an error is that of a provider turning the credentials down.
func SaysRefused(errorText string) bool {
	says := func(status int) bool { return strings.Contains(errorText, fmt.Sprintf(" answered %d ", status)) }
	return says(http.StatusUnauthorized) || says(http.StatusForbidden)
}
