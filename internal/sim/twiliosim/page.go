package twiliosim

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"callvault/internal/sim"
)

// envelope surrounds every list. It has no total.
type envelope struct {
	Page     int     `json:"page"`
	PageSize int     `json:"page_size"`
	Start    int     `json:"start"`
	End      int     `json:"end"`
	URI      string  `json:"uri"`
	First    string  `json:"first_page_uri"`
	Previous *string `json:"previous_page_uri"`
	Next     *string `json:"next_page_uri"`

	// Only one of these is set.
	Calls      []callResource      `json:"calls,omitzero"`
	Events     []event             `json:"events,omitzero"`
	Members    []memberResource    `json:"queue_members,omitzero"`
	Queues     []queueResource     `json:"queues,omitzero"`
	Recordings []recordingResource `json:"recordings,omitzero"`

	Transcriptions []transcriptionResource `json:"transcriptions,omitzero"`
}

// reply sends the list, unless err says what was wrong with the request for it.
func (e envelope) reply(w http.ResponseWriter, err error) {
	if err != nil {
		badRequest(w, err)
		return
	}
	sim.Reply(w, http.StatusOK, e)
}

// listing is what a request may list, before paging.
type listing[T any] struct {
	items     []T
	backwards bool
	match     func(T) bool // nil for all
	id        func(T) string
}

// page cuts out the page that r asks for. A token names the last item given, so
// new items, and items that stop matching, shift no page.
func (l listing[T]) page(o Options, r *http.Request) ([]T, envelope, error) {
	query := r.URL.Query()
	size := 50
	if query.Has("PageSize") {
		var err error
		if size, err = strconv.Atoi(query.Get("PageSize")); err != nil || size < 1 || size > 1000 {
			return nil, envelope{}, errors.New("PageSize must be from 1 to 1000")
		}
	}
	size = min(size, o.MaxPageSize)
	number, _ := strconv.Atoi(query.Get("Page")) // Only a label.
	token := query.Get("PageToken")
	query.Del("PageToken")
	query.Set("Page", "0")
	e := envelope{
		Page: number, PageSize: size, Start: number * size, End: number * size,
		URI: r.URL.RequestURI(), First: r.URL.Path + "?" + query.Encode(),
	}
	continueAfter := func(id string) {
		query.Set("Page", strconv.Itoa(number+1))
		query.Set("PageToken", "PA"+id)
		e.Next = new(r.URL.Path + "?" + query.Encode())
	}

	page := []T{} // An empty one is [] in JSON.
	for _, item := range l.after(strings.TrimPrefix(token, "PA")) {
		switch {
		case l.match != nil && !l.match(item):
			continue
		case o.EmptyPages && token == "":
			continueAfter("")
		case len(page) == size:
			continueAfter(l.id(page[size-1]))
		default:
			page = append(page, item)
			continue
		}
		break
	}
	e.End += max(len(page)-1, 0)
	return page, e, nil
}

// after walks the items that follow the one with that id. If that one has gone,
// as the head of a queue does, it walks them all.
func (l listing[T]) after(id string) func(func(int, T) bool) {
	at := -1
	if id != "" {
		at = slices.IndexFunc(l.items, func(item T) bool { return l.id(item) == id })
	}
	switch {
	case !l.backwards:
		return slices.All(l.items[at+1:])
	case at < 0:
		return slices.Backward(l.items)
	}
	return slices.Backward(l.items[:at])
}
