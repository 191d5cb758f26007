package call

import "time"

// MoveHistory is a Mapping that remembers which places were moved with their calls.
type MoveHistory interface {
	// MovedFrom reports whether p was taken from the site that a row names, with its calls of that time, after the row was imported.
	MovedFrom(p, named Place, at, importedAt time.Time) bool
}

// followMove drops an imported row's own site if what would otherwise place the call
// has been moved away from that site. The row then goes where the mapping says.
func (c *Call) followMove(sites Mapping, importedAt time.Time) {
	moves, remembers := sites.(MoveHistory)
	if !remembers || len(c.Places) == 0 || c.Places[0].Kind != PlaceSite {
		return
	}
	for _, p := range c.Places[1:] {
		if moves.MovedFrom(p, c.Places[0], c.StartedAt, importedAt) {
			c.Places = c.Places[1:]
			return
		}
		if sites.SiteOf(p, c.StartedAt) != Unassigned {
			return
		}
	}
}
