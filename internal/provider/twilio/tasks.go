package twilio

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"callvault/internal/call"
	"callvault/internal/provider"
	"callvault/internal/provider/rest"
)

// taskRouterAddress is TaskRouter's host in the same region. Any other address serves both APIs.
func taskRouterAddress(api string) string {
	if region, ok := strings.CutPrefix(api, "https://api."); ok && strings.Contains("."+region, ".twilio.com") {
		return "https://taskrouter." + region
	}
	return api
}

// assignment is all that we keep of a task that a worker has accepted. Its other attributes are the practice's own.
type assignment struct {
	TaskSID string `json:"sid"`
	CallSID string `json:"call_sid"`
}

// The task does not say when or by whom it was accepted.
func (a assignment) facts() ([]call.Fact, error) {
	if a.TaskSID == "" || a.CallSID == "" {
		return nil, errors.New("the task has no sid or no call_sid")
	}
	leg := "task:" + a.TaskSID
	return []call.Fact{{Call: a.CallSID, Leg: leg, Role: call.Queue, Kind: call.Connected, Record: leg}}, nil
}

type taskList struct {
	Workspaces []struct {
		SID string `json:"sid"`
	} `json:"workspaces"`
	Tasks []struct {
		SID        string `json:"sid"`
		Status     string `json:"assignment_status"`
		Attributes string `json:"attributes"`
	} `json:"tasks"`
}

// Parties implements provider.Watcher. A worker's leg is no child of the
// caller's, so only TaskRouter can tell that a queued caller was answered.
func (a *Account) Parties(ctx context.Context, unanswered []call.Call) ([]provider.Record, error) {
	if !slices.ContainsFunc(unanswered, func(c call.Call) bool { return c.Queue != "" }) {
		return nil, nil
	}
	account, err := a.taskList(ctx, "/v1/Workspaces?PageSize=1000")
	if err != nil {
		return nil, err
	}
	var records []provider.Record
	for _, workspace := range account.Workspaces {
		list, err := a.taskList(ctx, "/v1/Workspaces/"+url.PathEscape(workspace.SID)+"/Tasks?AssignmentStatus=assigned&PageSize=1000")
		if err != nil {
			return nil, err
		}
		for _, task := range list.Tasks {
			var attributes struct {
				CallSID string `json:"call_sid"`
			}
			if task.Status != "assigned" || json.Unmarshal([]byte(task.Attributes), &attributes) != nil || attributes.CallSID == "" {
				continue
			}
			record, err := compose(assignmentRecord, assignment{task.SID, attributes.CallSID})
			if err != nil {
				return nil, err
			}
			records = append(records, record)
		}
	}
	return records, nil
}

// taskList is empty for an account without TaskRouter, or a key that may not read it.
func (a *Account) taskList(ctx context.Context, target string) (taskList, error) {
	list, err := rest.JSON[taskList](ctx, a.taskRouter, a.request(target))
	if slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, rest.Status(err)) {
		return taskList{}, nil
	}
	return list, err
}
