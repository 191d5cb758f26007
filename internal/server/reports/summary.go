package reports

// This file links the summary's sentences to their calls. Package summary words them.

import (
	"fmt"
	"math"

	"callvault/internal/insight/summary"
	"callvault/internal/server/calls"
	"callvault/web/templates"
	pages "callvault/web/templates/reports"
)

func verdictBadge(v summary.Verdict) templates.Badge {
	return templates.Badge{Text: v.String(), Tone: map[summary.Verdict]templates.Tone{summary.Met: templates.Good, summary.Missed: templates.Bad}[v]}
}

func (c comparison) summaryView() *pages.Summary {
	s := c.summary
	view := &pages.Summary{
		Level: c.all().ServiceLevelLink(), Within: "answered " + s.Within(), Verdict: verdictBadge(s.Verdict()),
		Stats: c.stats(period.headlines), HasGap: s.HasGap(),
	}
	_, _, view.Chart = c.charts()
	for _, f := range s.Findings() {
		finding := pages.Finding{Key: string(f.Topic), Heading: f.Heading, Text: c.linked(f.Text)}
		switch f.Topic {
		case summary.TopicResult:
			view.Result = finding
		case summary.TopicData:
			view.Data = finding
		default:
			view.Worst = append(view.Worst, finding)
		}
	}
	if len(c.dayNotes) > 0 {
		view.DayNotes = fmt.Sprintf("%s on these days", templates.CountOf(len(c.dayNotes), "note"))
	}
	return view
}

// linked gives each service level in some sentences the calls that it opens.
func (c comparison) linked(text summary.Text) []pages.Words {
	return wordsOf(text, func(part summary.Part) templates.Value {
		set := c.all()
		switch {
		case part.Earlier:
			set = c.before.all()
		case part.Slot != nil:
			weekday := calls.FilterWeekdays[(part.Slot.Weekday+6)%7]
			set = c.query.set(&part.Slot.Figures, "weekday", weekday, "slot", summary.ClockTime(part.Slot.HalfHour))
		case part.Site != nil:
			for i := range c.Sites {
				if c.Sites[i].Site.ID == part.Site.ID {
					set = c.query.at(*part.Site).set(&c.Sites[i].Figures)
				}
			}
		}
		return set.ServiceLevelLink()
	})
}

func wordsOf(text summary.Text, link func(summary.Part) templates.Value) (words []pages.Words) {
	for _, part := range text {
		if part.Counts == "" {
			words = append(words, pages.Words{Value: templates.Value{Text: part.Words}})
		} else {
			words = append(words, pages.Words{Value: link(part), Figure: true})
		}
	}
	return words
}

// pointsBadge words a change in the service level, in little room.
func pointsBadge(points *float64) templates.Badge {
	return change(points, func(by float64) string { return templates.Count(int(math.Round(by))) }, higherBetter)
}
