package twilio

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"callvault/internal/call/staff"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

var _ provider.StaffLister = (*Account)(nil)

// longestOffer is TaskRouter's usual time limit on a reservation.
const longestOffer = 2 * time.Minute

// routerItem has the fields that we read of a workspace, an activity, a queue, a worker and a worker's channel.
type routerItem struct {
	SID             string `json:"sid"`
	Name            string `json:"friendly_name"`
	Attributes      string `json:"attributes"`
	Available       bool   `json:"available"`
	DefaultActivity string `json:"default_activity_sid"`
	Activity        string `json:"activity_sid"`
	ActivityName    string `json:"activity_name"`
	ChangedAt       string `json:"date_status_changed"`
	Channel         string `json:"task_channel_unique_name"`
	AssignedTasks   int    `json:"assigned_tasks"`
}

// StaffEvery implements provider.StaffLister. A snapshot takes a request for each queue, and for each worker who is signed in.
func (*Account) StaffEvery() time.Duration { return time.Minute }

// Staff implements provider.StaffLister.
func (a *Account) Staff(ctx context.Context, held staff.Held) ([]staff.Fact, error) {
	workspaces, err := a.routerList(ctx, "/v1/Workspaces?", "workspaces")
	if refused := slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, rest.Status(err)); refused && len(held) == 0 {
		return nil, nil // Nothing shows that the account uses TaskRouter.
	}
	if err != nil {
		return nil, fmt.Errorf("list TaskRouter's workspaces, which the API key must be allowed to read: %w", err)
	}
	var facts []staff.Fact
	for _, workspace := range workspaces {
		more, err := a.workspaceStaff(ctx, workspace, held)
		if err != nil {
			return nil, fmt.Errorf("read TaskRouter's workers: %w", err)
		}
		facts = append(facts, more...)
	}
	return facts, nil
}

func (a *Account) workspaceStaff(ctx context.Context, workspace routerItem, held staff.Held) ([]staff.Fact, error) {
	path := "/v1/Workspaces/" + url.PathEscape(workspace.SID)
	workers, err := a.routerList(ctx, path+"/Workers?", "workers")
	if err != nil || len(workers) == 0 {
		return nil, err
	}
	activities, err := a.routerList(ctx, path+"/Activities?", "activities")
	if err != nil {
		return nil, err
	}
	facts, err := a.queueMembers(ctx, path)
	if err != nil {
		return nil, err
	}
	meanings := map[string]staff.State{}
	for _, activity := range activities {
		meanings[activity.SID] = activityMeaning(activity.Name, activity.Available, activity.SID == workspace.DefaultActivity)
		facts = append(facts, staff.Fact{Aspect: staff.Meaning(activity.SID), State: meanings[activity.SID], Label: activity.Name})
	}
	for _, w := range workers {
		changedAt, _ := parseTime(w.ChangedAt) // Without it, the time of the snapshot stands in.
		facts = append(facts, staff.Fact{
			Person: w.SID, Name: w.Name, FullName: fullName(w.Attributes), Aspect: staff.Presence,
			State: meanings[w.Activity], Activity: w.Activity, Label: w.ActivityName, At: changedAt,
		})
		phone := held[staff.Key{Person: w.SID, Aspect: staff.Phone}]
		if meanings[w.Activity] == staff.Offline && (phone.State == "" || phone.State == staff.Free) {
			continue
		}
		state, err := a.phoneState(ctx, path+"/Workers/"+url.PathEscape(w.SID), phone)
		if err != nil {
			return nil, err
		}
		facts = append(facts, staff.Fact{Person: w.SID, Aspect: staff.Phone, State: state})
	}
	return facts, nil
}

func (a *Account) queueMembers(ctx context.Context, workspacePath string) (facts []staff.Fact, err error) {
	queues, err := a.routerList(ctx, workspacePath+"/TaskQueues?", "task_queues")
	if err != nil {
		return nil, err
	}
	for _, queue := range queues {
		members, err := a.routerList(ctx, workspacePath+"/Workers?TaskQueueSid="+url.QueryEscape(queue.SID)+"&", "workers")
		if err != nil {
			return nil, err
		}
		for _, member := range members {
			facts = append(facts, staff.Fact{Person: member.SID, Aspect: staff.InQueue(queue.SID), State: staff.Free, Label: queue.Name})
		}
	}
	return facts, nil
}

// phoneState reads a worker's channels. They count a task from its offer to the end of its wrap-up, so what is held may say more.
func (a *Account) phoneState(ctx context.Context, workerPath string, held staff.Fact) (staff.State, error) {
	channels, err := a.routerList(ctx, workerPath+"/Channels?", "channels")
	busy := slices.ContainsFunc(channels, func(c routerItem) bool {
		return c.AssignedTasks > 0 && (c.Channel == "voice" || c.Channel == "default")
	})
	switch {
	case !busy:
		return staff.Free, err
	case held.State == staff.Away, held.State == staff.Ringing && a.taskRouter.Now().Sub(held.At) < longestOffer:
		return held.State, nil
	}
	return staff.Talking, nil
}

// routerList reads every page of a list that its reply has under key. The target ends where a parameter may be added.
func (a *Account) routerList(ctx context.Context, target, key string) ([]routerItem, error) {
	var items []routerItem
	pager := rest.NewPager("TaskRouter's list of "+key, rest.InMemory)
	for target += "PageSize=1000"; target != ""; {
		page, err := rest.JSON[map[string]json.RawMessage](ctx, a.taskRouter, a.request(target))
		if err != nil {
			return nil, err
		}
		var rows []json.RawMessage
		var more []routerItem
		if json.Unmarshal(page[key], &rows) != nil || json.Unmarshal(page[key], &more) != nil {
			return nil, fmt.Errorf("the list of %s is not in the documented form", key)
		}
		if err := pager.Add(rows); err != nil {
			return nil, err
		}
		var meta struct {
			Next string `json:"next_page_url"`
		}
		_ = json.Unmarshal(page["meta"], &meta) // A page without it is the last.
		items, target = append(items, more...), meta.Next
	}
	return items, nil
}
