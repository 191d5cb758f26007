package alert

import (
	"fmt"
	"net/url"

	"callvault/internal/insight/trust"
	"callvault/internal/practice"
)

var workWords = map[trust.Code]struct{ opened, remedy, ended string }{
	LongQueue:        {"Callers are waiting", "Ask someone who can to help answer.", "The queue is back within its limits."},
	NobodySignedIn:   {"Nobody is signed in", "Ask someone to sign in to the phones.", "Someone has signed in."},
	OverdueCallbacks: {"Call-backs are overdue", "Start at the top of the call-back list.", "No call-back that is due now is past its target."},
}

// siteNotice begins a notice for a site's own people, with a link that they may open.
func (w writer) siteNotice(kind Kind, site practice.Site, lead, heading string, lines ...string) Notice {
	heading += " (" + withoutNumbers(site.Name, 60) + ")"
	return Notice{
		Kind: kind, At: w.now, Title: lead + heading, Parts: []Part{{Heading: heading, Lines: lines}},
		Link: w.publicURL + "/sites/" + url.PathEscape(site.Slug), LinkText: "Open the board",
	}
}

func (w writer) workNotice(kind Kind, site practice.Site, e Episode) Notice {
	words := workWords[e.Code]
	lead, lines := openedLead, []string{"At " + w.clock(w.now) + ":", e.Message, "What to do: " + words.remedy}
	if kind == Ended {
		if e.Closed {
			words.ended = "This ended at closing time, with no sign that it was put right."
		}
		lead, lines = endedLead, []string{words.ended, fmt.Sprintf("It lasted from %s to %s.", w.clock(e.Since), w.clock(e.GoneAt))}
	}
	n := w.siteNotice(kind, site, lead, words.opened, lines...)
	if n.Codes = []trust.Code{e.Code}; e.Code == OverdueCallbacks {
		n.Link, n.LinkText = w.publicURL+"/callbacks?site="+url.QueryEscape(site.Slug), "Open the call-back list"
	}
	return n
}

func (w writer) workTest(site practice.Site) Notice {
	return w.siteNotice(Test, site, "Callvault test: ", "alerts reach you here",
		"A manager asked for this test at "+w.clock(w.now)+". You will get one notice here when an alert starts, and one when it ends.")
}
