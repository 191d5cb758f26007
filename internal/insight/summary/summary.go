// Package summary is a report's one page, as plain data and plain sentences. The page, its print,
// the workbook and the e-mail all word it from here, so they agree. It holds no caller's number.
package summary

import (
	"context"
	"math"
	"time"

	"callvault/internal/insight/callback"
	"callvault/internal/insight/report"
	"callvault/internal/practice"
)

// DefaultGoal is the percentage of calls to answer within the target, unless another is chosen.
const DefaultGoal = 80

// Question is what a summary is about.
type Question struct {
	report.Query
	// Goal is the percentage of calls to answer within the target. Zero means DefaultGoal.
	Goal int
	// LastYear compares with the same period last year, and not with the period before.
	LastYear bool
	Now      time.Time
	// Today is the date at the site whose clock is furthest ahead.
	Today practice.Date
}

// Dates is the days asked for.
func (q Question) Dates() report.Dates { return report.Dates{From: q.From, To: q.To} }

// Earlier is the days that they are compared with.
func (q Question) Earlier() report.Dates {
	if q.LastYear {
		return q.Dates().YearBefore(q.Today)
	}
	return q.Dates().Before(q.Today)
}

// Summary is one period beside an earlier one.
type Summary struct {
	report.Comparison
	Question Question
	// Reach is nil until the callers have been counted.
	Reach *Reach
}

// Reader works summaries out.
type Reader struct {
	Reports   *report.Reader
	Callbacks *callback.Service
}

// Read works out a whole summary.
func (r Reader) Read(ctx context.Context, q Question) (*Summary, error) {
	s, err := r.ReadQuick(ctx, q)
	if err != nil {
		return nil, err
	}
	reach, err := r.Reach(ctx, q.Query)
	s.Reach = &reach
	return s, err
}

// ReadQuick leaves out Reach, the one part that takes longer the more calls there are.
func (r Reader) ReadQuick(ctx context.Context, q Question) (*Summary, error) {
	if q.Goal == 0 {
		q.Goal = DefaultGoal
	}
	q.SkipCallers = true
	both, err := r.Reports.CompareWith(ctx, q.Query, q.Earlier(), q.Today)
	if err != nil {
		return nil, err
	}
	return &Summary{Comparison: both, Question: q}, nil
}

// Verdict is how some calls did against the goal.
type Verdict int

// The verdicts.
const (
	Unjudged Verdict = iota // there is no service level
	Met
	Missed
)

// String is empty for Unjudged.
func (v Verdict) String() string { return [...]string{"", "Goal met", "Goal missed"}[v] }

// Judge goes by the whole percentage that is shown, so that "80%" never misses a goal of 80%.
func Judge(f *report.Figures, goal int) Verdict {
	switch level := f.ServiceLevel(); {
	case level == nil:
		return Unjudged
	case math.Round(*level*100) >= float64(goal):
		return Met
	}
	return Missed
}

// Verdict is that of all the summary's calls.
func (s *Summary) Verdict() Verdict { return Judge(&s.Figures, s.Question.Goal) }
