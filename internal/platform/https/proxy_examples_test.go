package https_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// example returns a file of packaging/ as words, without its comments. scripts/check-proxies runs the real programs on them.
func example(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../../packaging/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(regexp.MustCompile(`#.*`).ReplaceAllString(string(text), "")), " ")
}

func TestTheNginxExampleLogsNoAddress(t *testing.T) {
	shared, server, _ := strings.Cut(example(t, "nginx.conf"), "server {")
	// Left out, either log is inherited from nginx's own settings, and quotes each request.
	logs := regexp.MustCompile(`(access|error)_log [^;]*`).FindAllString(server, -1)
	if len(logs) != 2 || !strings.Contains(logs[0], " callvault_failure ") || logs[1] != "error_log /dev/null" {
		t.Errorf("the server's logs are %q", logs)
	}
	format := regexp.MustCompile(`log_format callvault_failure [^;]*`).FindString(shared)
	if format == "" {
		t.Fatal("there is no format for the access log")
	}
	harmless := []string{"$time_iso8601", "$request_method", "$status", "$upstream_status", "$request_time"}
	for _, variable := range regexp.MustCompile(`\$\w+`).FindAllString(format, -1) {
		if !slices.Contains(harmless, variable) {
			t.Errorf("the access log holds %s", variable)
		}
	}
}

func TestTheCaddyExampleLogsNoAddress(t *testing.T) {
	options, site, _ := strings.Cut(example(t, "Caddyfile"), "calls.example.org {")
	for _, needed := range []string{"{ log { format filter {", "request>uri delete", "request>headers delete"} {
		if !strings.Contains(options, needed) {
			t.Errorf("the global options lack %q", needed)
		}
	}
	if slices.Contains(strings.Fields(site), "log") {
		t.Error("the site has a log of its own, which the filter does not cover")
	}
}
