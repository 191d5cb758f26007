package people

import "testing"

func TestNextNeverLeavesThisServer(t *testing.T) {
	for next, want := range map[string]string{
		"/calls?site=north":      "/calls?site=north",
		"/status":                "/status",
		"":                       "/",
		"calls":                  "/",
		"https://other.example/": "/",
		"javascript:alert(1)":    "/",
		"//other.example":        "/",
		"///other.example":       "/",
		`/\other.example`:        "/",
		`/a/../\other.example`:   "/",
		"/%5Cother.example":      "/",
		"/\t/other.example":      "/",
		"/calls\r\nX-Made-Up: 1": "/",
		"/.//other.example":      "/other.example",
		"/%2Fother.example":      "/other.example",
	} {
		if got := safeNext(next); got != want {
			t.Errorf("safeNext(%q) = %q, want %q", next, got, want)
		}
	}
}
