package callbacks

import (
	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/web/templates"
)

// ActionBadge words what someone did, as the list does.
func ActionBadge(a callback.Action, directory *practice.Directory, people auth.Names) templates.Badge {
	switch a.Kind {
	case callback.KindClaim:
		return templates.Badge{Text: "Claimed the call-back", Tone: templates.Plain}
	case callback.KindRelease:
		return templates.Badge{Text: "Released the call-back", Tone: templates.Plain}
	case callback.KindReopen:
		return templates.Badge{Text: "Reopened the call-back", Tone: templates.Plain}
	}
	return noteBadge(a.Note, directory, people, a.At)
}
