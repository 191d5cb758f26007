package ringcentralsim

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"callvault/internal/call/staff"
	"callvault/internal/sim"
)

// Presence is what RingCentral's documents leave open about presence, and what differs between accounts.
type Presence struct {
	// SequenceRestarts counts again from one every minute.
	SequenceRestarts bool
	// OnlyChanges leaves out of an event the fields that are as they were.
	OnlyChanges bool
	// NewCallHandling sends dndStatusPersonal and acceptCallQueueCalls in place of dndStatus.
	NewCallHandling bool
	// WrapUpIsBusy shows someone who is away straight after a call as Busy, and not by what they accept.
	WrapUpIsBusy bool
	// PresenceHooksNeedNoScope sends presence webhooks to an app whose requests for presence NoPresence refuses.
	PresenceHooksNeedNoScope bool
}

// leftQueue reports whether the person is away by turning their queue off, which only the queue's own feed tells. Half of them do so.
func (p Presence) leftQueue(c sim.StaffChange) bool {
	return c.State == staff.Away && c.Site.Queue != "" && digest(c.Person)%2 == 0 && !p.busy(c)
}

func (p Presence) busy(c sim.StaffChange) bool {
	return c.State == staff.Away && c.Was == staff.Talking && p.WrapUpIsBusy
}

func (p Presence) fields(c sim.StaffChange) map[string]any {
	f := map[string]any{"telephonyStatus": "NoCall", "presenceStatus": "Available", "userStatus": "Available"}
	switch {
	case c.State == staff.Ringing:
		f["telephonyStatus"], f["presenceStatus"] = "Ringing", "Busy"
	case c.State == staff.Talking:
		f["telephonyStatus"], f["presenceStatus"] = "CallConnected", "Busy"
	case c.State == staff.Offline:
		f["userStatus"], f["presenceStatus"] = "Offline", "Offline"
	case p.busy(c):
		f["presenceStatus"] = "Busy"
	}
	takesQueues := c.State != staff.Away || p.leftQueue(c) || p.busy(c)
	switch {
	case p.NewCallHandling:
		f["dndStatusPersonal"], f["acceptCallQueueCalls"] = "TakeAllCalls", takesQueues
	case takesQueues:
		f["dndStatus"] = "TakeAllCalls"
	default:
		f["dndStatus"] = "DoNotAcceptDepartmentCalls"
	}
	return f
}

func queuePresencePath(queue string) string {
	return "/call-queues/" + extension{queueType, queue}.id() + "/presence"
}

func (p Presence) member(c sim.StaffChange) map[string]any {
	return map[string]any{"member": map[string]string{"id": StaffID(c.Person)}, "acceptCurrentQueueCalls": !p.leftQueue(c)}
}

// StaffWebhooks implements sim.StaffReporter. Each is named by its filter, less the account.
func (a Account) StaffWebhooks(c sim.StaffChange) (hooks []sim.Webhook) {
	send := func(filter string, body map[string]any) {
		encoded, _ := json.Marshal(map[string]any{ // Nothing here can fail to encode.
			"uuid": uuidOf(c.Person, stamp(c.At), filter), "event": accountPath + accountID + filter, "timestamp": stamp(c.At),
			"subscriptionId": firstSubscription, "ownerId": ownerID, "body": body,
		})
		hooks = append(hooks, sim.Webhook{At: c.At, Name: filter, Body: func() []byte { return encoded }})
	}
	body := a.fields(c)
	// What an away person's fields were depends on how they came to be away, so those are all sent.
	if a.OnlyChanges && c.Was != "" && c.Was != staff.Away {
		for name, value := range a.fields(sim.StaffChange{Person: c.Person, Site: c.Site, State: c.Was}) {
			if body[name] == value {
				delete(body, name)
			}
		}
	}
	if body["extensionId"], body["sequence"] = json.Number(StaffID(c.Person)), c.At.Unix(); a.SequenceRestarts {
		body["sequence"] = c.At.Second() + 1
	}
	send("/presence", body)
	if c.Site.Queue != "" && (c.Was == "" || c.Was == staff.Away || a.leftQueue(c)) {
		send(queuePresencePath(c.Site.Queue), map[string]any{"records": []map[string]any{a.member(c)}})
	}
	return hooks
}

func isPresence(filter string) bool { return strings.HasSuffix(filter, "/presence") }

// wants reports whether the subscription has the filter that a webhook comes by.
func (s *subscription) wants(w sim.Webhook) bool {
	if !isPresence(w.Name) {
		return slices.ContainsFunc(s.filters, isTelephony)
	}
	return slices.Contains(s.filters, accountPath+"~"+w.Name) || slices.Contains(s.filters, accountPath+accountID+w.Name)
}

// PlaceStaff implements sim.StaffCarrier.
func (c *Carrier) PlaceStaff(changes ...sim.StaffChange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range changes {
		c.roster.Add(change)
		c.outbox.Add(change.Call(), func(sim.Call) []sim.Webhook { return c.opt.StaffWebhooks(change) })
	}
}

// GrantPresence gives the app the scope that NoPresence withheld.
func (c *Carrier) GrantPresence() { c.lacksPresence.Store(false) }

func (c *Carrier) refusesPresence(w http.ResponseWriter) bool {
	lacks := c.lacksPresence.Load()
	if lacks {
		sim.Reply(w, http.StatusForbidden, map[string]any{
			"errorCode": "InsufficientPermissions", "errors": []map[string]string{{"errorCode": "CMN-401", "permissionName": "ReadPresence"}},
		})
	}
	return lacks
}

func (c *Carrier) refusesFilters(w http.ResponseWriter, filters []string) bool {
	return c.opt.RefusesWholeSubscription && slices.ContainsFunc(filters, isPresence) && c.refusesPresence(w)
}

// listPresence has the queues too, which are always Offline.
func (c *Carrier) listPresence(w http.ResponseWriter, r *http.Request) {
	if c.refusesPresence(w) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var rows []map[string]any
	add := func(e extension, p sim.StaffChange) {
		row := c.opt.fields(p)
		row["extension"] = map[string]json.Number{"id": json.Number(e.id())}
		rows = append(rows, row)
	}
	for _, p := range c.roster.At(c.opt.Now()) {
		add(extension{userType, p.Person}, p)
	}
	for _, e := range c.listed() {
		if len(rows) > 0 && e.kind == queueType {
			add(e, sim.StaffChange{State: staff.Offline})
		}
	}
	replyPage(w, r, c.opt.PageLimit, rows, func(row map[string]any) map[string]any { return row })
}

func (c *Carrier) queuePresence(w http.ResponseWriter, r *http.Request) {
	if c.refusesPresence(w) {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	members := []map[string]any{}
	for _, p := range c.roster.At(c.opt.Now()) {
		if (extension{queueType, p.Site.Queue}).id() == r.PathValue("id") {
			members = append(members, c.opt.member(p))
		}
	}
	sim.Reply(w, http.StatusOK, map[string]any{"records": members})
}

// changeSubscription replaces a subscription's filters.
func (c *Carrier) changeSubscription(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Filters []string `json:"eventFilters"`
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || len(asked.Filters) == 0 {
		refuse(w, http.StatusBadRequest, "CMN-101", "Bad subscription")
		return
	}
	if s := c.named(w, r); s != nil && !c.refusesFilters(w, asked.Filters) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.setFilters(s, asked.Filters)
		sim.Reply(w, http.StatusOK, c.describe(s))
	}
}
