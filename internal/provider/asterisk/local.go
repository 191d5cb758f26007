package asterisk

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// deepestLocal is how many Local channels may lead one to another.
const deepestLocal = 3

// localOwners says who rang each Local channel, by its name, which a restart gives out again.
// Without a Linkedid, nothing else ties the record of its far half to the call.
type localOwners map[string][]localOwner

type localOwner struct {
	start, end int64  // in Unix seconds
	key        string // the call's, or the name of another Local channel
	isLocal    bool
}

func (owners localOwners) note(r *record) {
	name, local := strings.CutSuffix(r.peer, ";1")
	if !local || r.linked || len(owners[name]) >= maxStages {
		return
	}
	owner := localOwner{start: r.start.Add(-slack).Unix(), end: r.end.Add(slack).Unix(), key: cmp.Or(r.id, r.channel), isLocal: r.isLeg()}
	if owner.isLocal {
		owner.key = strings.TrimSuffix(r.channel, ";2")
	}
	// The clones let go of the line that they were cut from.
	name, owner.key = strings.Clone(name), strings.Clone(owner.key)
	owners[name] = append(owners[name], owner)
}

// keyOf is the same for all the records of a call. It is empty for a leg whose call is not in the file.
func (owners localOwners) keyOf(r *record) string {
	if r.linked || !r.isLeg() {
		return cmp.Or(r.id, r.channel)
	}
	name := strings.TrimSuffix(r.channel, ";2")
	for range deepestLocal {
		i := slices.IndexFunc(owners[name], func(o localOwner) bool { return r.start.Unix() <= o.end && r.end.Unix() >= o.start })
		if i < 0 {
			break
		}
		owner := owners[name][i]
		if name = owner.key; !owner.isLocal {
			return name
		}
	}
	return ""
}

// legs holds the records of one call's Local channels' far halves, earliest first, by the channel's name.
type legs map[string][]*record

// splitLegs parts a call's sorted records into those of real channels and its legs.
func splitLegs(records []*record) (own []*record, all legs) {
	all = legs{}
	for _, r := range records {
		if name, isLeg := strings.CutSuffix(r.channel, ";2"); !isLeg {
			own = append(own, r)
		} else if len(all[name]) < maxStages {
			all[name] = append(all[name], r)
		}
	}
	return own, all
}

// of returns what the Local channel that a record rang did in its turn.
func (all legs) of(r *record) []*record {
	name, local := strings.CutSuffix(r.peer, ";1")
	if !local {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all[name]), func(l *record) bool {
		return l.start.After(r.end.Add(slack)) || l.end.Before(r.start.Add(-slack))
	})
}

func latestOf(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
