package board

import (
	"strings"
	"testing"
	"time"
)

func TestAStaleTileNeverShowsAWaitOfZero(t *testing.T) {
	stopped := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		waiting int
		since   time.Time
		want    string
	}{
		"nobody is known to wait":           {0, time.Time{}, "–"},
		"a caller came after it went stale": {1, stopped.Add(time.Minute), "–"},
		"a caller came before":              {1, stopped.Add(-time.Minute), "1:00"},
	} {
		var html strings.Builder
		tile := TileView{Stale: true, Counted: true, Waiting: c.waiting, Longest: Timer{Since: c.since, StoppedAt: stopped}}
		if err := Tile(tile, stopped.Add(time.Hour)).Render(t.Context(), &html); err != nil {
			t.Fatal(err)
		}
		_, longest, _ := strings.Cut(html.String(), "Longest wait")
		if longest, _, _ = strings.Cut(longest, "</dd>"); !strings.Contains(longest, c.want) || strings.Contains(longest, "0:00") {
			t.Errorf("%s: %s", name, longest)
		}
	}
}
