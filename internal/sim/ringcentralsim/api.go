package ringcentralsim

import (
	"cmp"
	"net/http"
	"strconv"

	"callvault/internal/sim"
)

// ServeHTTP serves the REST API.
func (c *Carrier) ServeHTTP(w http.ResponseWriter, r *http.Request) { c.routes.ServeHTTP(w, r) }

func (c *Carrier) newRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	route := func(pattern, group string, handle http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if !c.signedIn(w, r) || !c.withinLimit(w, group) {
				return
			}
			if account := r.PathValue("account"); account != "" && account != "~" && account != accountID {
				notFound(w, r)
				return
			}
			handle(w, r)
		})
	}
	const subscriptions, account = "/restapi/v1.0/subscription", accountPath + "{account}"
	mux.HandleFunc("POST /restapi/oauth/token", c.grant)
	route("POST "+subscriptions, medium, c.createSubscription)
	route("GET "+subscriptions, light, c.listSubscriptions)
	route("GET "+subscriptions+"/{id}", light, c.showSubscription)
	route("POST "+subscriptions+"/{id}/renew", light, c.renewSubscription)
	route("PUT "+subscriptions+"/{id}", medium, c.changeSubscription)
	route("DELETE "+subscriptions+"/{id}", medium, c.deleteSubscription)
	route("GET "+account+"/call-log", heavy, c.callLog)
	route("GET "+account+"/active-calls", heavy, c.activeCalls)
	route("GET "+account+"/telephony/sessions/{id}", light, c.showSession)
	route("GET "+account+"/extension/{extension}/message-store/{id}", light, c.showMessage)
	route("GET "+account+"/extension/{extension}/message-store/{id}/content/{attachment}", medium, c.showAttachment)
	route("GET "+account+"/sites", light, c.sites)
	route("GET "+account+"/extension", medium, c.extensions)
	route("GET "+account+"/call-queues", medium, c.callQueues)
	route("GET "+account+"/presence", heavy, c.listPresence)
	route("GET "+account+"/call-queues/{id}/presence", light, c.queuePresence)
	mux.HandleFunc("/", notFound)
	return mux
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	type problem struct {
		Code    string    `json:"errorCode"`
		Message string    `json:"message"`
		Errors  []problem `json:"errors,omitempty"`
	}
	sim.Reply(w, status, problem{code, message, []problem{{Code: code, Message: message}}})
}

func notFound(w http.ResponseWriter, _ *http.Request) {
	refuse(w, http.StatusNotFound, "CMN-102", "No such resource")
}

type link struct {
	URI string `json:"uri"`
}

// page has no totals: only a link says that there is more.
type page[T any] struct {
	Records []T `json:"records"`
	Paging  struct {
		Page    int  `json:"page"`
		PerPage int  `json:"perPage"`
		Start   *int `json:"pageStart,omitempty"`
		End     *int `json:"pageEnd,omitempty"`
	} `json:"paging"`
	Navigation struct {
		Next *link `json:"nextPage,omitempty"`
	} `json:"navigation"`
}

// replyPage renders only the items on the page that was asked for. A full page
// links to the next, even if that one is empty.
func replyPage[Item, T any](w http.ResponseWriter, r *http.Request, limit int, items []Item, render func(Item) T) {
	query := r.URL.Query()
	number, badNumber := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	size, badSize := strconv.Atoi(cmp.Or(query.Get("perPage"), "100"))
	if badNumber != nil || badSize != nil || number < 1 || number > 1e6 || size < 1 {
		refuse(w, http.StatusBadRequest, "CMN-101", "Bad page or perPage")
		return
	}
	size = min(size, limit)
	first, last := min((number-1)*size, len(items)), min(number*size, len(items))-1

	p := page[T]{Records: sim.Render(items[first:last+1], render)}
	p.Paging.Page, p.Paging.PerPage = number, size
	if len(p.Records) > 0 {
		p.Paging.Start, p.Paging.End = &first, &last
	}
	if len(p.Records) == size {
		query.Set("page", strconv.Itoa(number+1))
		p.Navigation.Next = &link{"http://" + r.Host + r.URL.Path + "?" + query.Encode()}
	}
	sim.Reply(w, http.StatusOK, p)
}
