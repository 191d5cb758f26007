package telnyx

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"time"

	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// list is an endpoint that is read in numbered pages.
type list struct {
	path     string
	filter   url.Values // what every request to it carries
	pageSize int
	limit    rest.Limit
	// record picks what to keep of a row, and the connection that the row is of.
	record func(row json.RawMessage) (r provider.Record, connection loose, wanted bool)
}

// Limits are per endpoint. Only that of detail records is known: 40 each clock minute.
func perMinute(endpoint string, requests int) rest.Limit {
	return rest.Limit{Group: endpoint, Requests: requests, Window: time.Minute, Penalty: time.Minute}
}

const cautiousRate = 100

type page struct {
	Data []json.RawMessage `json:"data"`
	Meta struct {
		TotalPages int `json:"total_pages"`
		Cursors    struct {
			After string `json:"after"`
		} `json:"cursors"`
	} `json:"meta"`
}

var errMorePages = errors.New("it has more pages than one reading takes")

func (a *account) get(ctx context.Context, path string, query url.Values, limit rest.Limit) (page, error) {
	p, err := rest.JSON[page](ctx, a.client, rest.Request{Target: path + "?" + query.Encode(), Header: a.header, Limit: limit})
	if err == nil && p.Data == nil {
		err = fmt.Errorf("%s answered without a list", path)
	}
	return p, err
}

// read passes keep the wanted rows of each page. Rows that arrive meanwhile push
// others on to later pages, so a row may be seen twice but is not passed over.
func (a *account) read(ctx context.Context, l list, filter url.Values, maxPages int, keep func([]provider.Record) error) error {
	query := url.Values{"page[size]": {strconv.Itoa(l.pageSize)}}
	maps.Copy(query, l.filter)
	maps.Copy(query, filter)
	var previous page
	pager := rest.NewPager(l.path, rest.Streamed)
	for number := 1; number <= maxPages; number++ {
		query.Set("page[number]", strconv.Itoa(number))
		p, err := a.get(ctx, l.path, query, l.limit)
		switch {
		case err != nil:
			return err
		case len(p.Data) == 0 && number <= max(p.Meta.TotalPages, previous.Meta.TotalPages) && max(number, p.Meta.TotalPages) > 1:
			return fmt.Errorf("%s gave an empty page before its last", l.path)
		case len(p.Data) == 0:
			return nil
		case p.Meta.TotalPages == 0 && number > 1 && bytes.Equal(p.Data[0], previous.Data[0]):
			return fmt.Errorf("%s gave the same page twice", l.path)
		}
		if err := pager.Add(p.Data); err != nil {
			return err
		}
		if records := a.pick(l, p.Data); len(records) > 0 {
			if err := keep(records); err != nil {
				return err
			}
		}
		// Without a count only an empty page shows the end, because Telnyx may cut a page short.
		if p.Meta.TotalPages > 0 && number >= p.Meta.TotalPages {
			return nil
		}
		previous = p
	}
	return fmt.Errorf("read %s: %w", l.path, errMorePages)
}

func (a *account) pick(l list, rows []json.RawMessage) []provider.Record {
	var records []provider.Record
	for _, row := range rows {
		if r, connection, wanted := l.record(row); wanted && a.ours(connection) {
			records = append(records, r)
		}
	}
	return records
}
