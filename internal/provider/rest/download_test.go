package rest

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// fileHosts are loopback servers that give a file, or redirect to the address in "to", and note who was sent the key.
type fileHosts struct {
	api, media, storage, plain *httptest.Server
	client                     *Client

	connections atomic.Int32 // to any but the API
	mu          sync.Mutex
	seen        []string
}

func openFileHosts(t *testing.T) *fileHosts {
	t.Helper()
	h := &fileHosts{}
	serve := func(name string, start func(*httptest.Server)) *httptest.Server {
		s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			h.mu.Lock()
			h.seen = append(h.seen, strings.TrimSpace(name+" "+r.Header.Get("Authorization")))
			h.mu.Unlock()
			switch {
			case r.FormValue("to") != "":
				http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
			case r.URL.Path == "/circle":
				http.Redirect(w, r, "/circle", http.StatusFound)
			case r.URL.Path == "/large":
				_, _ = w.Write(make([]byte, MaxDownload+1))
			case r.URL.Path == "/+12025550143":
				w.WriteHeader(http.StatusForbidden)
			default:
				_, _ = w.Write([]byte("the file"))
			}
		}))
		s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew && name != "api" {
				h.connections.Add(1)
			}
		}
		start(s)
		t.Cleanup(s.Close)
		return s
	}
	h.api, h.plain = serve("api", (*httptest.Server).Start), serve("plain", (*httptest.Server).Start)
	h.media, h.storage = serve("media", (*httptest.Server).StartTLS), serve("storage", (*httptest.Server).StartTLS)
	var err error
	if h.client, err = NewClient(h.api.URL, Env{}); err != nil {
		t.Fatal(err)
	}
	return h
}

func via(first, next string) string { return first + "/?to=" + url.QueryEscape(next) }

func keyed(link string) Request {
	return Request{Target: link, Header: http.Header{"Authorization": {"key"}}}
}

func TestADownloadSendsCredentialsOnlyToTheProvidersOwnHosts(t *testing.T) {
	t.Parallel()
	h := openFileHosts(t)
	// These two stand for public hosts, whose certificates are trusted.
	trusting := h.storage.Client()
	trusting.CheckRedirect = httpClient.CheckRedirect
	h.client.own, h.client.public = trusting, trusting
	h.client.MediaHosts = []string{h.media.Listener.Addr().String()}

	for link, want := range map[string][]string{
		"/file":                     {"api key"},
		via("", "/file"):            {"api key", "api key"},
		h.media.URL:                 {"media key"},
		via(h.api.URL, h.media.URL): {"api key", "media key"},
		h.storage.URL:               {"storage"},
		strings.Replace(h.storage.URL, "//", "//user:password@", 1): {"storage"},
		via(h.media.URL, h.storage.URL):                             {"media key", "storage"},
		via(h.api.URL, via(h.storage.URL, h.api.URL)):               {"api key", "storage", "api"},
	} {
		h.seen = nil
		body, err := h.client.Download(t.Context(), keyed(link))
		if diff := cmp.Diff(want, h.seen); diff != "" || err != nil || string(body) != "the file" {
			t.Errorf("%s: %q, %v\n%s", link, body, err, diff)
		}
	}
}

func TestADownloadFollowsNoLinkToAPrivateOrPlainAddress(t *testing.T) {
	t.Parallel()
	h := openFileHosts(t)
	h.client.MediaHosts = []string{h.plain.Listener.Addr().String()} // Even its own host must use https.
	for _, link := range []string{h.plain.URL, h.storage.URL, strings.Replace(h.storage.URL, "127.0.0.1", "localhost", 1), strings.TrimPrefix(h.plain.URL, "http:")} {
		for _, target := range []string{link, via(h.api.URL, link)} {
			if _, err := h.client.Download(t.Context(), keyed(target)); !errors.Is(err, ErrUnsafeLink) {
				t.Errorf("%s: %v", target, err)
			}
		}
	}
	if n := h.connections.Load(); n > 0 {
		t.Errorf("%d connections were made", n)
	}
}

func TestADownloadIsBoundedAndItsErrorsQuoteNoLink(t *testing.T) {
	t.Parallel()
	h := openFileHosts(t)
	if _, err := h.client.Download(t.Context(), keyed("/circle")); err == nil || len(h.seen) != 1+maxRedirects {
		t.Errorf("a circle: %v after %d requests", err, len(h.seen))
	}
	if _, err := h.client.Download(t.Context(), keyed("/large")); !errors.Is(err, ErrLargeDownload) {
		t.Errorf("a large file: %v", err)
	}
	_, err := h.client.Download(t.Context(), keyed("/+12025550143?Signature=secret"))
	if Status(err) != http.StatusForbidden || strings.Contains(err.Error(), "+1202") || strings.Contains(err.Error(), "secret") {
		t.Errorf("a refusal: %v", err)
	}
}

// The check alone is called: nothing is dialled.
func TestOnlyPublicAddressesPass(t *testing.T) {
	t.Parallel()
	for address, public := range map[string]bool{
		"192.0.2.7:443": true, "[2001:db8::7]:443": true,
		"127.0.0.1:443": false, "[::1]:443": false, "0.0.0.0:443": false, "10.0.0.7:443": false, "172.16.0.7:443": false, "192.168.0.7:443": false,
		"100.64.0.7:443": false, "169.254.7.7:443": false, "[::ffff:10.0.0.7]:443": false, "[fd00::7]:443": false, "[fe80::7%eth0]:443": false,
		"[64:ff9b::a00:7]:443": false, "[2002:a00:7::]:443": false, "224.0.0.7:443": false, "a name:443": false,
	} {
		if err := checkPublic(address); (err == nil) != public {
			t.Errorf("%s: %v", address, err)
		}
	}
}
