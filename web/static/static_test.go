package static

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyTheCurrentAddressIsKeptForGood(t *testing.T) {
	for _, c := range []struct {
		path   string
		status int
		kept   bool
	}{
		{Path("app.css"), http.StatusOK, true},
		{Prefix + "0123456789/app.css", http.StatusOK, false},
		{Prefix + "static.go", http.StatusNotFound, false},
		{Prefix, http.StatusNotFound, false},
	} {
		reply := httptest.NewRecorder()
		Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, c.path, nil))
		if kept := strings.Contains(reply.Header().Get("Cache-Control"), "immutable"); reply.Code != c.status || kept != c.kept {
			t.Errorf("%s: status %d, kept %t", c.path, reply.Code, kept)
		}
	}
}
