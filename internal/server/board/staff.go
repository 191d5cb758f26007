package board

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/insight/staffing"
	"callvault/internal/server"
	"callvault/web/templates"
	pages "callvault/web/templates/board"
)

// staffListed is how many people in one state a site's page names.
const staffListed = 60

// staffCounts is all that a tile says of staff, and goes to wallboards too.
func (s siteState) staffCounts() pages.StaffCounts {
	v := pages.StaffCounts{Hidden: s.ID == call.Unassigned, Known: s.staff.Counted()}
	if v.Known {
		v.Free, v.Busy, v.Away = s.staff.Count(staff.Free), s.staff.Count(staff.Ringing, staff.Talking), s.staff.Count(staff.Away)
	}
	if _, waiting := s.FirstInLine(); !waiting || s.stale() || v.Hidden {
		return v
	}
	switch mismatch := s.staff.Mismatch(s.LongestWait(s.now), s.now); {
	case mismatch == staffing.NobodySignedIn:
		v.Warning = "Callers wait with nobody signed in"
	case mismatch == staffing.WaitingWhileFree && v.Free > 1:
		v.Warning = fmt.Sprintf("Callers wait while %d staff are free", v.Free)
	case mismatch == staffing.WaitingWhileFree:
		v.Warning = "Callers wait while someone is free"
	}
	return v
}

var staffGroups = []struct {
	state staff.State
	title string
	tone  templates.Tone
}{
	{staff.Free, "Free", templates.Good}, {staff.Ringing, "Ringing", templates.Warn}, {staff.Talking, "Talking", templates.Busy}, {staff.Away, "Away", templates.Plain},
}

func (s siteState) staffList() pages.StaffView {
	v := pages.StaffView{Stale: s.stale(), Warning: s.staffCounts().Warning}
	if len(s.staff.People) == 0 {
		return v
	}
	people := slices.Clone(s.staff.People)
	slices.SortStableFunc(people, func(a, b staffing.Person) int { return a.Since.Compare(b.Since) })
	for _, g := range staffGroups {
		group := pages.StaffGroup{Badge: templates.Badge{Text: g.title, Tone: g.tone}}
		if s.stale() {
			group.Badge.Tone = templates.Plain
		}
		for _, p := range people {
			switch {
			case p.State != g.state:
			case len(group.People) == staffListed:
				group.More++
			default:
				group.People = append(group.People, pages.StaffRow{Name: p.Name, Reason: p.Reason, For: pages.Timer{Since: p.Since, StoppedAt: s.staleSince}})
			}
		}
		v.Groups = append(v.Groups, group)
	}
	for _, p := range s.staff.People {
		switch p.State {
		case staff.Offline:
			v.Offline = append(v.Offline, p.Name)
		case "":
			v.Unknown = append(v.Unknown, p.Name)
		default:
		}
	}
	return v
}

type staffJSON struct {
	Staff []personJSON `json:"staff"`
}

type personJSON struct {
	ID     string      `json:"id"`
	Name   string      `json:"name"`
	Site   *string     `json:"site"`
	State  staff.State `json:"state"`
	Since  time.Time   `json:"since"`
	Reason *string     `json:"reason"`
	Trust  string      `json:"trust"`
}

func (h *Handlers) apiStaff(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	params, directory, err := h.ReadAPIRequest(r, "site", "group")
	if err != nil {
		return err
	}
	sites, err := params.Sites(directory, v.Scope)
	if err != nil {
		return err
	}
	bySite, err := h.Staff.Sites(r.Context())
	if err != nil {
		return err
	}
	verdict, reply := h.Trust.Current(), staffJSON{Staff: []personJSON{}}
	for _, site := range sites {
		for _, p := range bySite[site.ID].People {
			if p.State != "" && !site.Closed() {
				reply.Staff = append(reply.Staff, personJSON{
					ID: p.ID, Name: p.Name, Site: server.NullText(site.Slug), State: p.State, Since: p.Since,
					Reason: server.NullText(p.Reason), Trust: templates.TrustWord(verdict.Stale(site.ID)),
				})
			}
		}
	}
	return server.SendJSON(w, http.StatusOK, reply)
}
