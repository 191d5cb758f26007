package twilio

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strings"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// listed is an item of a list, both read and as it came.
type listed[T any] struct {
	row  T
	body json.RawMessage
}

func (l *listed[T]) UnmarshalJSON(body []byte) error {
	l.body = append(json.RawMessage(nil), body...)
	return json.Unmarshal(body, &l.row)
}

func (l listed[T]) record(kind string) provider.Record {
	return provider.Record{Kind: kind, Body: l.body}
}

// errEnough is how a reader of pages says that it needs no more.
var errEnough = errors.New("enough pages")

// link addresses the first page of a list, in pages as large as Twilio allows unless the filters say otherwise.
func (a *Account) link(path string, filters url.Values) string {
	query := url.Values{"PageSize": {"1000"}}
	maps.Copy(query, filters)
	return a.path + path + "?" + query.Encode()
}

// eachPage passes read the items under name on each page, with the link that
// follows. Only the lack of a link ends a list; an empty page does not.
func eachPage[T any](ctx context.Context, a *Account, link, name string, bound rest.Bound, read func(items []listed[T], next string) error) error {
	path, _, _ := strings.Cut(link, "?")
	pager := rest.NewPager(path, bound)
	for followed := map[string]bool{}; link != ""; {
		if followed[link] {
			return fmt.Errorf("%w: those of %s lead in a circle", rest.ErrEndless, path)
		}
		followed[link] = true
		page, err := rest.JSON[map[string]json.RawMessage](ctx, a.client, a.request(link))
		if err != nil {
			return err
		}
		var items []listed[T]
		var next string
		// A reply that lacks either field fails here, so it cannot pass for an empty list.
		if json.Unmarshal(page[name], &items) != nil || json.Unmarshal(page["next_page_uri"], &next) != nil {
			return fmt.Errorf("%s did not answer in the documented form", path)
		}
		rows := make([]json.RawMessage, len(items))
		for i, item := range items {
			rows[i] = item.body
		}
		if err := pager.Add(rows); err != nil {
			return err
		}
		if err := read(items, next); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
		link = next
	}
	return nil
}

// listAll reads a short list whole.
func listAll[T any](ctx context.Context, a *Account, link, name string) ([]listed[T], error) {
	var all []listed[T]
	err := eachPage(ctx, a, link, name, rest.InMemory, func(items []listed[T], _ string) error {
		all = append(all, items...)
		return nil
	})
	return all, err
}

func (a *Account) legsWhere(ctx context.Context, filter, value string) ([]listed[legRow], error) {
	return listAll[legRow](ctx, a, a.link("/Calls.json", url.Values{filter: {value}}), "calls")
}

// liveLegs asks in the order that a leg moves, so that none slips between the two lists.
func (a *Account) liveLegs(ctx context.Context) ([]listed[legRow], error) {
	ringing, err := a.legsWhere(ctx, "Status", "ringing")
	if err != nil {
		return nil, err
	}
	connected, err := a.legsWhere(ctx, "Status", "in-progress")
	return newestOfEach(append(ringing, connected...)), err
}

// newestOfEach drops all but the last reading of each leg. Two versions that
// were stored at one instant could not be told apart by age.
func newestOfEach(legs []listed[legRow]) []listed[legRow] {
	place := make(map[string]int, len(legs))
	var newest []listed[legRow]
	for _, leg := range legs {
		if i, seen := place[leg.row.SID]; seen {
			newest[i] = leg
			continue
		}
		place[leg.row.SID] = len(newest)
		newest = append(newest, leg)
	}
	return newest
}

func legRecords(legs []listed[legRow]) []provider.Record {
	records := make([]provider.Record, len(legs))
	for i, leg := range legs {
		records[i] = leg.record(legRecord)
	}
	return records
}
