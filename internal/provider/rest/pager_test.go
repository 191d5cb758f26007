package rest_test

import (
	"encoding/json"
	"errors"
	"strconv"
	"testing"

	"callvault/internal/provider/rest"
)

func TestAListingThatNeverEndsIsGivenUp(t *testing.T) {
	const neverStops = 4001 // a busy week's pages of 50 rows, and one more
	for name, c := range map[string]struct {
		bound      rest.Bound
		rows, step int // on a page, and how many of them are new
		stopsAt    int
	}{
		"empty pages":          {rest.Streamed, 0, 0, 50},
		"the same page":        {rest.Streamed, 100, 0, 51},
		"a trickle":            {rest.Streamed, 1, 1, 1000},
		"full pages":           {rest.InMemory, 1000, 1000, 101},
		"too many bytes":       {rest.Bound{Rows: 1000, Bytes: 150}, 100, 100, 1},
		"a long and real list": {rest.Streamed, 50, 50, neverStops},
	} {
		pager, page := rest.NewPager("/calls", c.bound), 1
		for ; page < neverStops; page++ {
			rows := make([]json.RawMessage, c.rows)
			for i := range rows {
				rows[i] = json.RawMessage(strconv.Itoa(page*c.step + i))
			}
			if errors.Is(pager.Add(rows), rest.ErrEndless) {
				break
			}
		}
		if page != c.stopsAt {
			t.Errorf("%s: stopped at page %d, want %d", name, page, c.stopsAt)
		}
	}
}
