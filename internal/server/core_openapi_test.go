package server_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/go-cmp/cmp"

	"callvault/internal/access/auth"
)

func init() { leastRoles["GET /openapi.yaml"] = public }

// described is one operation of the description that the server gives out.
type described struct {
	*openapi3.Operation
	method, path string
}

func readDescription(t *testing.T, from client) map[string]described {
	t.Helper()
	doc, err := openapi3.NewLoader().LoadFromData([]byte(from.get("/openapi.yaml").body))
	if err == nil {
		err = doc.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	// Clients are told to expect new fields, but we may not send one that is not described.
	for _, schema := range doc.Components.Schemas {
		schema.Value.AdditionalProperties.Has = new(false)
	}
	operations := map[string]described{}
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			operations[method+" "+path] = described{operation, method, path}
		}
	}
	return operations
}

// try makes a request, and holds the reply against what is described for its status.
func (d described) try(c client, id string, query url.Values) reply {
	c.t.Helper()
	var body string
	if d.RequestBody != nil {
		body = fmt.Sprint(d.RequestBody.Value.Content["text/csv"].Example)
	}
	whole := url.Values{}
	for _, p := range d.Parameters {
		if p.Value.In == openapi3.ParameterInQuery && p.Value.Required {
			whole.Set(p.Value.Name, fmt.Sprint(p.Value.Schema.Value.Example))
		}
	}
	maps.Copy(whole, query)
	target := strings.ReplaceAll(d.path, "{id}", id) + "?" + whole.Encode()
	r := c.do(d.method, target, body)
	response := d.Responses.Status(r.status)
	if response == nil && r.status >= http.StatusBadRequest {
		response = d.Responses.Default()
	}
	kind := r.header.Get("Content-Type")
	if response == nil || response.Value.Content.Get(kind) == nil {
		c.t.Errorf("%s %s: a %d of type %s is not described", d.method, target, r.status, kind)
		return r
	}
	if kind == "application/json" {
		var decoded any
		err := json.Unmarshal([]byte(r.body), &decoded)
		if err == nil {
			err = response.Value.Content.Get(kind).Schema.Value.VisitJSON(decoded, openapi3.EnableFormatValidation())
		}
		if err != nil {
			c.t.Errorf("%s %s: %v", d.method, target, err)
		}
	}
	return r
}

// queries returns each query parameter's name, and its example or every value that it allows.
func (d described) queries() url.Values {
	all := url.Values{}
	for _, p := range d.Parameters {
		if p.Value.In != openapi3.ParameterInQuery {
			continue
		}
		schema := p.Value.Schema.Value
		if schema.Items != nil {
			schema = schema.Items.Value
		}
		all[p.Value.Name] = nil
		for _, value := range append(slices.Clone(schema.Enum), schema.Example) {
			if value != nil {
				all.Add(p.Value.Name, fmt.Sprint(value))
			}
		}
	}
	return all
}

func TestTheOpenAPIDescriptionIsTrue(t *testing.T) {
	t.Parallel()
	c := newClinic(t)
	nobody := stranger(t, c.App)
	operations := readDescription(t, nobody)
	// Silence gives the status a reason, and the report an incident.
	c.clock.Advance(61 * time.Minute)

	forPrograms := slices.DeleteFunc(patterns(c.App), func(pattern string) bool {
		return !strings.Contains(pattern, " /api/") && !slices.Contains([]string{"GET /healthz", "GET /readyz", "GET /metrics", "GET /openapi.yaml"}, pattern)
	})
	if diff := cmp.Diff(slices.Sorted(maps.Keys(operations)), slices.Sorted(slices.Values(forPrograms))); diff != "" {
		t.Fatalf("openapi.yaml must have exactly the routes for programs (-described +served):\n%s", diff)
	}

	byRole := map[auth.Role]client{public: nobody}
	for _, role := range auth.Roles {
		byRole[role] = nobody.bearing(c.AddToken(string(role), role))
	}
	operations["POST /api/v1/imports"].try(c.admin, "", nil)
	c.Settle()

	for _, pattern := range slices.Sorted(maps.Keys(operations)) {
		d, id := operations[pattern], "1"
		if strings.Contains(d.path, "/calls/") {
			id = recordID(c.northAnswered)
		}
		least, _ := d.Extensions["x-least-role"].(string)
		for role, as := range byRole {
			allowed := least == "" || role != public && role.AtLeast(auth.Role(least))
			if r := d.try(as, id, nil); allowed != (r.status < http.StatusMultipleChoices) {
				t.Errorf("%s is for %q, and gives %q a %d", pattern, least, role, r.status)
			}
		}
		if !strings.HasPrefix(d.path, "/api/") {
			continue
		}

		queries := d.queries()
		for name, values := range queries {
			for _, value := range values {
				query := url.Values{}
				if queries.Has("from") {
					query["from"] = queries["from"]
				}
				query.Set(name, value)
				if r := d.try(c.admin, id, query); r.status >= http.StatusMultipleChoices {
					t.Errorf("%s refuses %s=%s: %s", pattern, name, value, r.body)
				}
			}
		}
		// The refusal of an unknown parameter lists those that the route takes.
		_, listed, _ := strings.Cut(d.try(c.admin, id, url.Values{"unheard_of": {"1"}}).body, "this route takes ")
		taken := strings.Split(strings.TrimSuffix(listed, "\"}\n"), ", ")
		want := slices.Sorted(maps.Keys(queries))
		if len(want) == 0 {
			want = []string{"none"}
		}
		if diff := cmp.Diff(want, slices.Sorted(slices.Values(taken))); diff != "" {
			t.Errorf("the parameters of %s (-described +taken):\n%s", pattern, diff)
		}
	}
}
