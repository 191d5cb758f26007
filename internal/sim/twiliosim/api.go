package twiliosim

import (
	"net/http"
	"strconv"
	"strings"

	"callvault/internal/sim"
)

var accountPath = "/2010-04-01/Accounts/" + accountSID

// fault is Twilio's form of an error.
type fault struct {
	Code     int    `json:"code"`
	Message  string `json:"message"`
	MoreInfo string `json:"more_info"`
	Status   int    `json:"status"`
}

func refuse(w http.ResponseWriter, status, code int, message string) {
	sim.Reply(w, status, fault{code, message, "https://www.twilio.com/docs/errors/" + strconv.Itoa(code), status})
}

func notFound(w http.ResponseWriter, _ *http.Request) {
	refuse(w, http.StatusNotFound, 20404, "No such resource")
}

func badRequest(w http.ResponseWriter, err error) {
	refuse(w, http.StatusBadRequest, 20001, err.Error())
}

func (c *Carrier) route() {
	c.routes = http.NewServeMux()
	c.routes.HandleFunc("/", notFound)
	c.routes.HandleFunc("GET /v1/Workspaces", c.listWorkspaces)
	c.routes.HandleFunc("GET /v1/Workspaces/"+workspaceSID+"/Tasks", c.listTasks)
	c.routeWorkers()
	for path, handler := range map[string]http.HandlerFunc{
		"/Calls.json":                           c.listCalls,
		"/Calls/{file}":                         c.fetchCall,
		"/Calls/{sid}/Events.json":              c.listEvents,
		"/Recordings.json":                      c.listRecordings,
		"/Recordings/{file}":                    c.fetchMedia,
		"/Recordings/{sid}/Transcriptions.json": c.listTranscriptions,
		"/Queues.json":                          c.listQueues,
		"/Queues/{sid}/Members.json":            c.listMembers,
	} {
		c.routes.HandleFunc("GET "+accountPath+path, handler)
	}
}

// ServeHTTP serves the REST API.
func (c *Carrier) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.requests.Add(1)
	serving := c.serving.Add(1)
	defer c.serving.Add(-1)
	w.Header().Set("Twilio-Concurrent-Requests", strconv.FormatInt(serving, 10))

	user, secret, _ := r.BasicAuth()
	switch {
	case strings.HasPrefix(r.URL.Path, signedPath):
		c.fetchSigned(w, r)
	case secret == "", (user != accountSID || secret != c.options.Token) && (user != keySID || secret != c.options.KeySecret):
		w.Header().Set("WWW-Authenticate", `Basic realm="Twilio API"`)
		refuse(w, http.StatusUnauthorized, 20003, "Authenticate")
	case serving > int64(c.options.Concurrency):
		c.breaches.Add(1)
		refuse(w, http.StatusTooManyRequests, 20429, "Too Many Requests")
	default:
		c.routes.ServeHTTP(w, r)
	}
}

// optional writes a field that may have no value.
func (c *Carrier) optional(text string) *string {
	if text == "" && !c.options.BlankForNull {
		return nil
	}
	return &text
}
