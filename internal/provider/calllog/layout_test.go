package calllog_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callvault/internal/provider/calllog"
)

// A log with no header, whose lines are a time, a caller and a step.
var steps = &calllog.Layout{
	Format: "steps", Columns: []string{"at", "caller", "step"}, Date: "at", Separator: '|', SkipsDamage: true,
	IsLine: func(cells []string) bool { return len(cells) == 3 && cells[2] == "in" },
	Read: func(t *calllog.Table, yield func(calllog.Row) error) error {
		return calllog.Grouping[calllog.Row]{
			Read: func(c *calllog.Cells) (calllog.Row, error) {
				if c.Text("step") == "" {
					return calllog.Row{}, calllog.ErrDamaged
				}
				line := calllog.Row{StartedAt: c.Time("at"), From: c.Text("caller"), Agent: c.Text("step")}
				return line, c.Err
			},
			Key: func(line calllog.Row) string { return line.From },
			At:  func(line calllog.Row) time.Time { return line.StartedAt }, Gap: time.Minute,
		}.Each(t, func(lines []calllog.Row) error {
			row := calllog.Row{Agent: lines[0].From + ":"}
			for _, line := range lines {
				row.Agent += " " + line.Agent
			}
			return yield(row)
		})
	},
}

func TestLinesAreGroupedInAnyOrderAndDamageIsCountedOnce(t *testing.T) {
	t.Parallel()
	log, err := calllog.ReadAny(strings.NewReader(`1772652000|"cu
1772652600|ann|in
1772659000|ann|again
1772652610|bob|in
1772652611|bo
1772652612||alone
1772652613||alone
1772652580|bob|earlier
1772652630|ann|out
`), calllog.Options{Layouts: []*calllog.Layout{steps}})
	var got []string
	for _, row := range log.Rows {
		got = append(got, row.Agent)
	}
	if want := []string{"ann: again", ": alone", ": alone", "bob: in earlier", "ann: in out"}; err != nil || log.Damaged != 2 || !cmp.Equal(got, want) {
		t.Errorf("got %q, %d damaged lines and %v; want %q and 2", got, log.Damaged, err, want)
	}
}
