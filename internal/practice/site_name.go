package practice

import (
	"slices"
	"strings"

	"callvault/internal/platform/refusal"
)

// errNameTaken refuses a site that could not be told from another.
var errNameTaken = refusal.Invalid("another site has that name or short name; choose a different one")

func sameName(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), strings.EqualFold)
}

// checkNameFree counts closed sites too, whose history would otherwise be hard to tell from the
// new site's. A site may keep the name that it has, even if another has it as well.
func (e *Editor) checkNameFree(s Site) error {
	if before, ok := e.Before.bySlug[s.Slug]; ok && before.Name == s.Name {
		return nil
	}
	for _, other := range slices.Concat(e.Before.EverKnown(), e.added) {
		switch {
		case s.HadSlug(other.Slug) || !sameName(other.Name, s.Name):
		case other.Merged():
			return e.Before.checkUnmerged(other.ID)
		case other.Closed():
			return refusal.Invalid("a closed site has that name; reopen it from the list of sites, add it with its short name, %s, or choose a different name", other.Slug)
		default:
			return errNameTaken
		}
	}
	return nil
}
