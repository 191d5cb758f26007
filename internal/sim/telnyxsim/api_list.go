package telnyxsim

import (
	"net/http"
	"net/url"
	"strconv"
	"time"

	"callvault/internal/sim"
)

const (
	usualPage   = 20
	largestPage = 250
)

type page[Row any] struct {
	Data []Row    `json:"data"`
	Meta pageMeta `json:"meta"`
}

type pageMeta struct {
	PageNumber   int `json:"page_number"`
	PageSize     int `json:"page_size"`
	TotalPages   int `json:"total_pages"`
	TotalResults int `json:"total_results"`
}

// replyPage renders only the page asked for. Too large a size is cut without a word.
func replyPage[Item, Row any](w http.ResponseWriter, q url.Values, largest int, items []Item, render func(Item) Row) {
	number, size := positive(q.Get("page[number]"), 1), min(positive(q.Get("page[size]"), usualPage), largest)
	rows := sim.Render(items[min((number-1)*size, len(items)):min(number*size, len(items))], render)
	sim.Reply(w, http.StatusOK, page[Row]{rows, pageMeta{number, size, (len(items) + size - 1) / size, len(items)}})
}

func positive(text string, otherwise int) int {
	if n, err := strconv.ParseInt(text, 10, 32); err == nil && n > 0 {
		return int(n)
	}
	return otherwise
}

// span is a filter on a time. It includes both ends.
type span struct{ from, to time.Time }

var allTime = span{time.Unix(0, 0), time.Date(3000, 1, 1, 0, 0, 0, 0, time.UTC)}

// spanOf reads filter[field][gte] and its like, and reports whether they were times.
func spanOf(q url.Values, field string) (span, bool) {
	s := allTime
	for _, test := range []string{"gte", "gt", "lte", "lt"} {
		text := q.Get("filter[" + field + "][" + test + "]")
		if text == "" {
			continue
		}
		t, err := time.Parse(time.RFC3339, text)
		if err != nil {
			if t, err = time.Parse(time.DateOnly, text); err != nil {
				return span{}, false
			}
		}
		switch test {
		case "gte":
			s.from = t
		case "gt":
			s.from = t.Add(1)
		case "lte":
			s.to = t
		case "lt":
			s.to = t.Add(-1)
		}
	}
	return s, true
}

func (s span) holds(t time.Time) bool { return s == allTime || !t.Before(s.from) && !t.After(s.to) }

// matches applies a filter that may have been left out.
func matches(filter, value string) bool { return filter == "" || filter == value }
