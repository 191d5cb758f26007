package summary

import (
	"strings"
	"time"

	"callvault/internal/practice"
)

// Topic names a finding.
type Topic string

// The topics, in the order in which they are read.
const (
	TopicResult  Topic = "result"
	TopicSite    Topic = "site"
	TopicHours   Topic = "hours"
	TopicCallers Topic = "callers"
	TopicData    Topic = "data"
)

// Finding answers one of the reader's questions.
type Finding struct {
	Topic   Topic
	Heading string
	Text    Text
}

// Text is some sentences, cut at each figure so that a page can link it.
type Text []Part

// Part is words, or one figure if Counts is set.
type Part struct {
	Words  string
	Counts Counted
	// The figure is of one site, of one half hour of the week, or of the earlier period, where these say so.
	Site    *practice.Site
	Slot    *Slot
	Earlier bool
}

// Counted is what a figure counts.
type Counted string

// What a figure can count.
const (
	Calls        Counted = "calls"
	ServiceLevel Counted = "service_level"
	LeftOut      Counted = "left_out"
	AllCallers   Counted = "callers"
	Unreached    Counted = "unreached"
	RungBack     Counted = "rung_back"
	StillOwed    Counted = "still_owed"
)

// String is the sentences as plain text.
func (t Text) String() string {
	var all strings.Builder
	for _, part := range t {
		all.WriteString(part.Words)
	}
	return all.String()
}

func (t Text) say(words string) Text { return append(t, Part{Words: words}) }

func (t Text) figure(words string, counts Counted) Text {
	return append(t, Part{Words: words, Counts: counts})
}

// Findings is what the summary says, in order. It leaves out what does not apply, such as the worst of one site.
func (s *Summary) Findings() []Finding {
	all := []Finding{{TopicResult, "How we did", s.result()}}
	if text := s.worstSite(); text != nil {
		all = append(all, Finding{TopicSite, "Worst site", text})
	}
	if text := s.worstHours(); text != nil {
		all = append(all, Finding{TopicHours, "Worst times", text})
	}
	if s.Reach != nil && s.Inbound() > 0 {
		all = append(all, s.Reach.Finding())
	}
	return append(all, Finding{TopicData, "Is the data whole?", s.wholeness()})
}

// ClockTime is the time of day at which a half hour begins, as 08:30.
func ClockTime(halfHour int) string {
	return time.Time{}.Add(time.Duration(halfHour) * 30 * time.Minute).Format("15:04")
}
