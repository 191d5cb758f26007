package importer

import (
	"regexp"

	"callvault/internal/call"
	"callvault/internal/call/phone"
	"callvault/internal/ingest/layout"
	"callvault/internal/provider/calllog"
	"callvault/internal/provider/imported"
)

// hashedID is an id made of what a row says, with no part that a phone system gave it.
var hashedID = regexp.MustCompile(`^` + imported.Unnamed + `[0-9a-f]{24}-`)

// mayShareID reports whether another site's phone system could give another call the row's id.
func (r *row) mayShareID(format calllog.Format) bool {
	if !r.isUnnamed() {
		// Ids of logs with stages are the time and a counter, and those of an unknown layout may be a counter alone.
		return len(r.Stages) > 0 || format == layout.Format && r.Site != ""
	}
	// An id that a reader made may stand for no more than a second and a caller who is withheld, or is an extension.
	// The rows of an unknown layout, and Callvault's own, have their place in their ids.
	return format != layout.Format && format != calllog.Callvault && !phone.IsNumber(r.From) && hashedID.MatchString(r.ProviderCallID)
}

// mayBeRenamed reports whether the row's call may be held under an id from imported.OtherID.
func (r *row) mayBeRenamed(format calllog.Format) bool { return !r.isUnnamed() || r.mayShareID(format) }

// isElsewhere reports whether an earlier row with the same id is another site's call, as their sites or the numbers dialled show.
func (r *row) isElsewhere(other imported.Row, format calllog.Format) bool {
	sitesDiffer := r.Site != "" && other.Site != "" && r.Site != other.Site
	haveNumbers := phone.IsNumber(r.To) && phone.IsNumber(other.To)
	switch {
	case !r.mayShareID(format):
		return false
	case r.isUnnamed() && haveNumbers:
		return r.To != other.To
	case r.isUnnamed():
		return sitesDiffer
	case len(r.Stages) > 0:
		return len(other.Stages) > 0 && (sitesDiffer || r.Stages[0].Rough && other.Stages[0].Rough && r.Direction == call.Inbound && haveNumbers && r.To != other.To)
	case !sitesDiffer:
		return false
	}
	// A row that differs in nothing else is the same one, with its site corrected.
	other.Site = r.Site
	return (&row{Row: other}).content() != r.content()
}
