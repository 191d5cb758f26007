package rest_test

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"callvault/internal/provider/rest"
)

func TestASmallZippedReplyThatUnpacksPastALimitIsRefused(t *testing.T) {
	for want, reply := range map[string]string{
		"100,000 items": `{"records":[` + strings.Repeat("{},", 200_000) + "{}]}",
		"32 MiB":        strings.Repeat(" ", 32<<20+1),
	} {
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			z := gzip.NewWriter(w)
			_, _ = z.Write([]byte(reply))
			_ = z.Close()
		}))
		client, err := rest.NewClient(api.URL, rest.Env{Limiter: &notedHolds{}, Now: time.Now})
		if err == nil {
			_, err = client.Do(t.Context(), rest.Request{Target: "/calls"})
		}
		api.Close()
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
