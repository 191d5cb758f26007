package practice

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice/practicedb"
)

// EverySite is the site of a closure that holds for all, those added later too.
const EverySite int32 = 0

// closuresMax bounds the work of asking whether a site is open.
const closuresMax = 2000

// Closure is a holiday or any other stretch in which a site does not open. It is
// on the wall clock, so one for every site begins at each site's own midnight.
type Closure struct {
	ID     int32
	SiteID int32 // or EverySite
	Reason string
	Yearly bool // on the same dates in every later year too

	First, Last Date
	from, to    int // minutes into First and into Last
}

// ParseClosure reads a closure's dates and times. Only the first date is needed:
// the rest default to all of that day.
func ParseClosure(firstDay, fromTime, lastDay, toTime string) (c Closure, err error) {
	if firstDay == "" {
		return c, refusal.Invalid("give the closure's first day")
	}
	if c.First, err = ParseDate(firstDay); err != nil {
		return c, err
	}
	if c.Last, err = ParseDate(cmp.Or(lastDay, firstDay)); err != nil {
		return c, err
	}
	if c.from, err = parseClock(fromTime, 0); err != nil {
		return c, err
	}
	c.to, err = parseClock(toTime, minutesPerDay)
	return c, err
}

func parseClock(text string, otherwise int) (int, error) {
	if text == "" {
		return otherwise, nil
	}
	t, err := time.Parse("15:04", text)
	if err != nil {
		return 0, refusal.Invalid("%.20q is not a time of day; write it like 13:30", text)
	}
	return t.Hour()*60 + t.Minute(), nil
}

func (c Closure) check() error {
	switch {
	case c.First.After(c.Last), c.First == c.Last && c.to <= c.from:
		return refusal.Invalid("the closure must end after it begins")
	case c.First.Year < 2000 || c.Last.Year > 2100:
		return refusal.Invalid("a closure's year must be from 2000 to 2100")
	case c.Last.number() >= c.First.number()+oneYear:
		return refusal.Invalid("a closure can last a year at most; for longer, take away the site's opening hours")
	}
	return checkLabel("a closure's reason", c.Reason)
}

// When says in words when the closure is, such as "Fri 25 Dec 2026".
func (c Closure) When() string {
	layout, every := "Mon 2 Jan 2006", ""
	if c.Yearly {
		layout, every = "2 Jan", fmt.Sprintf(", every year from %d", c.First.Year)
	}
	first, last := c.First.Start(time.UTC).Format(layout), c.Last.Start(time.UTC).Format(layout)
	switch times := (span{c.from, c.to}); {
	case c.First == c.Last && times == span{0, minutesPerDay}:
		return first + every
	case c.First == c.Last:
		return first + " " + times.String() + every
	}
	if c.from > 0 {
		first += " " + clock(c.from)
	}
	if c.to < minutesPerDay {
		last += " " + clock(c.to)
	}
	return first + " to " + last + every
}

// Over reports whether the closure will never hold again.
func (c Closure) Over(today Date) bool { return !c.Yearly && today.After(c.Last) }

const oneYear = 10000

// number is the date as YYYYMMDD, in which years are quick to add.
func (d Date) number() int { return d.Year*oneYear + int(d.Month)*100 + d.Day }

// on returns the part of a day that the closure covers.
func (c Closure) on(day Date) (closed span, covered bool) {
	n, first, last := day.number(), c.First.number(), c.Last.number()
	if c.Yearly && n > first {
		n = first + (n-first)%oneYear
	}
	closed = span{0, minutesPerDay}
	if n == first {
		closed.from = c.from
	}
	if n == last {
		closed.to = c.to
	}
	return closed, first <= n && n <= last
}

// openOn is the site's weekly hours for a day, less its closures.
func (s Site) openOn(day Date) []span {
	open := s.TermsOn(day).Hours.week[day.Weekday()]
	for i := range s.Closures {
		closed, ok := s.Closures[i].on(day)
		if !ok {
			continue
		}
		var left []span
		for _, o := range open {
			left = append(left, span{o.from, min(o.to, closed.from)}, span{max(o.from, closed.to), o.to})
		}
		open = slices.DeleteFunc(left, func(o span) bool { return o.from >= o.to })
	}
	return open
}

// CalendarKey is the same for sites that are open at the same instants for the same reasons.
func (s Site) CalendarKey() string {
	parts := []string{s.Zone.String()}
	for _, t := range s.HoursIn(Date{}, Date{}) {
		parts = append(parts, t.When(), t.Hours.String())
	}
	for _, c := range s.Closures {
		parts = append(parts, c.When())
	}
	if s.Closed() || !s.ClosesAt.IsZero() || len(s.shutdowns) > 0 {
		parts = append(parts, s.Slug)
	}
	return strings.Join(parts, ";")
}

func loadClosures(ctx context.Context, q postgres.Querier) ([]Closure, error) {
	rows, err := practicedb.New(q).ClosureList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read closures: %w", err)
	}
	closures := make([]Closure, len(rows))
	for i, row := range rows {
		closures[i] = Closure{
			ID: row.ID, SiteID: row.SiteID, Reason: row.Reason, Yearly: row.Yearly,
			First: DateOf(row.FirstDay.Time), Last: DateOf(row.LastDay.Time), from: int(row.FromMinute), to: int(row.ToMinute),
		}
	}
	return closures, nil
}

// Closures lists the closures that hold for any site in scope, by their first day.
func (d *Directory) Closures(scope Scope) []Closure {
	var held []Closure
	for _, c := range d.closures {
		if c.SiteID == EverySite || scope.Allows(c.SiteID) {
			held = append(held, c)
		}
	}
	return held
}

// AddClosure stores a closure, unless the same one is there already.
func (e *Editor) AddClosure(ctx context.Context, c Closure) error {
	c.Reason = cmp.Or(strings.TrimSpace(c.Reason), "Closed")
	if err := c.check(); err != nil {
		return err
	}
	if e.closuresAdded++; len(e.Before.closures)+e.closuresAdded > closuresMax {
		return refusal.Invalid("there can be %d closures at most; remove some old ones", closuresMax)
	}
	return e.storeClosure(ctx, c)
}

func (e *Editor) storeClosure(ctx context.Context, c Closure) error {
	if slices.ContainsFunc(e.Before.closures, func(held Closure) bool { held.ID = c.ID; return held == c }) {
		return nil
	}
	err := practicedb.New(e.q).ClosureAdd(ctx, practicedb.ClosureAddParams{
		SiteID: c.SiteID, Reason: c.Reason, Yearly: c.Yearly,
		FirstDay: pgtype.Date{Time: c.First.Start(time.UTC), Valid: true}, FromMinute: int32(c.from),
		LastDay: pgtype.Date{Time: c.Last.Start(time.UTC), Valid: true}, ToMinute: int32(c.to),
	})
	if err != nil {
		return fmt.Errorf("add closure: %w", err)
	}
	return nil
}

// Closure finds a closure by id.
func (d *Directory) Closure(id int32) (Closure, bool) {
	i := slices.IndexFunc(d.closures, func(c Closure) bool { return c.ID == id })
	if i < 0 {
		return Closure{}, false
	}
	return d.closures[i], true
}

// RemoveClosure deletes a closure. Its days count as open again, but a yearly one only
// stops: the years that are over stay, each as a closure that can be removed by itself.
func (e *Editor) RemoveClosure(ctx context.Context, c Closure, now time.Time) error {
	today := e.Before.Site(c.SiteID).Day(now)
	for _, past := range c.Occurrences(c.First, today) {
		if c.Yearly && past.Over(today) {
			if err := e.storeClosure(ctx, past); err != nil {
				return err
			}
		}
	}
	if err := practicedb.New(e.q).ClosureRemove(ctx, c.ID); err != nil {
		return fmt.Errorf("remove closure: %w", err)
	}
	return nil
}
