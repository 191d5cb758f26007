package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/practice"
)

// Kind is what a notice is about.
type Kind string

// The kinds.
const (
	Opened  Kind = "opened"
	Ended   Kind = "ended"
	Test    Kind = "test"
	Monthly Kind = "monthly"
)

// Notice is one message, as plain text that each channel must keep plain.
type Notice struct {
	Kind  Kind         `json:"kind"`
	At    time.Time    `json:"at"`
	Title string       `json:"title"`
	Codes []trust.Code `json:"codes,omitempty"`
	Parts []Part       `json:"parts,omitempty"`
	Link  string       `json:"link,omitempty"`
	// LinkText is empty for a link to the status page.
	LinkText string `json:"link_text,omitempty"`
}

// Part is what a notice says of one reason code.
type Part struct {
	Heading string   `json:"heading"`
	Lines   []string `json:"lines"`
}

const openedLead, endedLead = "Callvault alert: ", "Callvault alert ended: "

const (
	messagesShown = 3
	namesShown    = 25
	// textBudget, in bytes, keeps a card under the 28 KB that Teams takes even if every byte is a quote that needs escaping.
	textBudget = 9000
)

var headings = map[trust.Code]string{
	trust.Silence:          "No call data",
	trust.BacklogAge:       "Call updates are held up",
	trust.BacklogDepth:     "Many events are waiting",
	trust.Unreadable:       "Call data cannot be read",
	trust.Database:         "Database trouble",
	trust.FeedGap:          "Calls are not reaching the board",
	trust.Subscription:     "The provider is not sending updates",
	trust.Relay:            "The phone system's relay is not passing calls on",
	trust.NoFeed:           "No phone system is being read",
	trust.Unproven:         "Callvault cannot confirm that calls reach it",
	trust.Reconcile:        "The provider's record cannot be read",
	trust.DeadEvents:       "Events are parked",
	trust.Rejected:         "Deliveries are being rejected",
	trust.Steering:         "Callers are being cut off",
	trust.Disk:             "Disk trouble",
	trust.Downtime:         "Callvault was not running",
	trust.SlowReplies:      "Replies to the provider are slow",
	trust.Clock:            "The server's clock is off",
	trust.Backup:           "Backups are not being taken",
	trust.Damage:           "The database is damaged",
	trust.PostgresPrograms: "The database would not survive a restart",
	trust.SingleSignOn:     "Single sign-on keeps failing",
	trust.SignOnSecret:     "The secret for single sign-on needs replacing",
	trust.Mail:             "E-mail keeps failing",
	trust.MailSecret:       "The secret for e-mail needs replacing",
	trust.AlertRefused:     "An alert was refused",
	trust.TokenExpiry:      "A link or token needs renewing",
	trust.Certificate:      "Certificate trouble",
}

// writer puts episodes into words.
type writer struct {
	now       time.Time // in the zone that times are written in
	sites     []practice.Site
	publicURL string
	instance  string // named when the episodes are one instance's own
}

func (w writer) notice(kind Kind, episodes []Episode) Notice {
	n := Notice{Kind: kind, At: w.now, Link: w.publicURL + "/status"}
	byCode := map[trust.Code][]Episode{}
	for _, e := range episodes {
		if byCode[e.Code] == nil {
			n.Codes = append(n.Codes, e.Code)
		}
		byCode[e.Code] = append(byCode[e.Code], e)
	}
	left := textBudget
	for _, code := range n.Codes {
		part := Part{Heading: withoutNumbers(heading(byCode[code]), 120)}
		for _, line := range w.lines(kind, byCode[code]) {
			if line = withoutNumbers(line, 1000); line != "" && len(line) <= left {
				part.Lines, left = append(part.Lines, line), left-len(line)
			}
		}
		n.Parts = append(n.Parts, part)
	}
	n.Title = openedLead
	if kind == Ended {
		n.Title = endedLead
	}
	if n.Title += n.Parts[0].Heading; len(n.Parts) > 1 {
		n.Title += fmt.Sprintf(", and %d more", len(n.Parts)-1)
	}
	return n
}

func (w writer) test() Notice {
	return Notice{Kind: Test, At: w.now, Title: "Callvault test: alerts reach you here", Link: w.publicURL + "/status", Parts: []Part{{
		Heading: "This is a test",
		Lines:   []string{"An administrator asked for it at " + w.clock(w.now) + ". You will get one notice here when an incident opens, and one when it ends."},
	}}}
}

func heading(group []Episode) string {
	text := cmp.Or(headings[group[0].Code], string(group[0].Code))
	sites, sources := distinct(group, func(e Episode) string { return e.Site }), distinct(group, func(e Episode) string { return e.Source })
	switch {
	case len(sites) > 1:
		return fmt.Sprintf("%s (%d sites)", text, len(sites))
	case len(sites) == 1:
		return fmt.Sprintf("%s (%s)", text, sites[0])
	case len(sources) == 1:
		return fmt.Sprintf("%s (source %s)", text, sources[0])
	default:
		return text
	}
}

func (w writer) lines(kind Kind, group []Episode) (lines []string) {
	w.now = w.now.In(w.zoneOf(group))
	first := slices.MinFunc(group, func(a, b Episode) int { return a.Since.Compare(b.Since) })
	messages := distinct(group, func(e Episode) string { return e.Message })
	if kind == Ended {
		last := slices.MaxFunc(group, func(a, b Episode) int { return a.GoneAt.Compare(b.GoneAt) })
		lines = append(lines, fmt.Sprintf("It lasted from %s to %s.", w.clock(first.Since), w.clock(last.GoneAt)))
	}
	if kind == Opened || first.Code == trust.Downtime {
		lines = append(lines, messages[:min(len(messages), messagesShown)]...)
	}
	if sites := distinct(group, func(e Episode) string { return e.Site }); len(sites) > 1 {
		lines = append(lines, "Sites: "+list(sites)+".")
	}
	if closed := distinct(slices.DeleteFunc(slices.Clone(group), func(e Episode) bool { return !e.Closed }), func(e Episode) string { return e.Site }); len(closed) > 0 {
		lines = append(lines, "This ended at closing time, with no sign that calls are arriving again: "+list(closed)+".")
	}
	if w.instance != "" {
		lines = append(lines, "Server: "+w.instance+".")
	}
	if kind == Opened {
		lines = append(lines, "It began at "+w.clock(first.Since)+".")
		remedies := distinct(group, func(e Episode) string { return e.Remedy })
		for _, remedy := range remedies[:min(len(remedies), messagesShown)] {
			lines = append(lines, "What to do: "+remedy)
		}
	}
	return lines
}

// zoneOf is that of the group's first site, by whose clock its first message gives times.
func (w writer) zoneOf(group []Episode) *time.Location {
	if i := slices.IndexFunc(w.sites, func(s practice.Site) bool { return s.Name == group[0].Site }); i >= 0 {
		return w.sites[i].Zone
	}
	return w.now.Location()
}

func (w writer) clock(t time.Time) string {
	return t.In(w.now.Location()).Format("15:04 MST on Mon 2 Jan")
}

func distinct(group []Episode, of func(Episode) string) (texts []string) {
	for _, e := range group {
		if text := of(e); text != "" && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func list(names []string) string {
	if len(names) <= namesShown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
}

// Text is the notice without its title.
func (n Notice) Text() string {
	var text strings.Builder
	for _, part := range n.Parts {
		if len(n.Parts) > 1 {
			text.WriteString(part.Heading + "\n")
		}
		text.WriteString(strings.Join(part.Lines, "\n") + "\n\n")
	}
	return text.String() + cmp.Or(n.LinkText, "Status") + ": " + n.Link
}
