package twiliosim

import (
	"net/http"

	"callvault/internal/call"
	"callvault/internal/call/staff"
	"callvault/internal/sim"
)

type taskResource struct {
	SID        string `json:"sid"`
	Status     string `json:"assignment_status,omitempty"`
	Attributes string `json:"attributes,omitempty"`
	// DefaultActivity is a workspace's.
	DefaultActivity string `json:"default_activity_sid,omitempty"`
}

func (c *Carrier) listWorkspaces(w http.ResponseWriter, _ *http.Request) {
	workspaces := []taskResource{}
	if !c.options.Plain {
		workspaces = append(workspaces, taskResource{SID: workspaceSID, DefaultActivity: sid("WA", c.account.activity(staff.Offline))})
	}
	sim.Reply(w, http.StatusOK, map[string][]taskResource{"workspaces": workspaces})
}

// listTasks lists those that are waiting or being talked on now.
func (c *Carrier) listTasks(w http.ResponseWriter, r *http.Request) {
	now, wanted := c.options.Now(), r.URL.Query().Get("AssignmentStatus")
	c.mu.Lock()
	defer c.mu.Unlock()
	tasks, seen := []taskResource{}, map[string]bool{}
	for _, leg := range c.index.around(now, now) {
		caller, status := leg.of, ""
		switch {
		case seen[caller.ID], !queued(caller), now.Before(caller.WaitStart()):
		case now.Before(caller.WaitEnd()):
			status = "pending"
		case caller.Outcome == call.Answered && now.Before(caller.TalkEnd()):
			status = "assigned"
		}
		if seen[caller.ID] = true; status != "" && (wanted == "" || wanted == status) {
			tasks = append(tasks, taskResource{SID: sid("WT", caller.ID), Status: status, Attributes: attributes(caller)})
		}
	}
	sim.Reply(w, http.StatusOK, map[string][]taskResource{"tasks": tasks})
}
