package asterisk

import (
	"regexp"
	"slices"
	"strings"

	"callvault/internal/call/phone"
	"callvault/internal/provider/asterisk/ami"
)

// ReadClasses are the manager's classes of event that we need. Only the dialplan's show voicemail and a full queue.
const ReadClasses = "call,agent,dialplan"

// channelFields names the fields of a channel in each of its roles in an event, such as Dest.
func channelFields(roles ...string) (fields []string) {
	for _, role := range roles {
		fields = append(fields, role+"Channel", role+"Uniqueid", role+"Linkedid")
	}
	return fields
}

var memberFields = []string{"Queue", "Interface", "Location", "MemberName", "Name", "Status", "Paused", "PausedReason", "InCall", "LastCall", "Wrapuptime"}

// keptFields lists every event and field that leaves the phone system. None has a caller's name, a key that was pressed, or a variable.
var keptFields = map[string][]string{
	"Newchannel":       append(channelFields(""), "ChannelStateDesc", "CallerIDNum", "Context", "Exten"),
	"CoreShowChannel":  append(channelFields(""), "ChannelStateDesc", "CallerIDNum", "Application", "Duration", "BridgeId"),
	"Newexten":         append(channelFields(""), "Application", "AppData"),
	"DialBegin":        append(channelFields("", "Dest"), "CallerIDNum", "DialString"),
	"DialEnd":          append(channelFields("", "Dest"), "DestCallerIDNum", "DialStatus"),
	"HangupRequest":    channelFields(""),
	"Hangup":           channelFields(""),
	"Hold":             channelFields(""),
	"Unhold":           channelFields(""),
	"Pickup":           channelFields("", "Target"),
	"ParkedCall":       channelFields("Parkee"),
	"UnParkedCall":     channelFields("Parkee", "Retriever"),
	"BlindTransfer":    append(channelFields(transferrer), "Result"),
	"AttendedTransfer": append(channelFields("OrigTransferer", "SecondTransferer", "Transferee", "TransferTarget"), "Result", "DestType"),

	"QueueCallerJoin":  append(channelFields(""), "Queue"),
	"QueueCallerLeave": append(channelFields(""), "Queue"),
	"AgentConnect":     append(channelFields(""), "Queue", "Interface"),
	"QueueEntry":       append(channelFields(""), "Queue", "Wait"),

	"QueueMember": memberFields, "QueueMemberAdded": memberFields, "QueueMemberStatus": memberFields,
	"QueueMemberPause": memberFields, "QueueMemberRemoved": memberFields,
}

// The dialplan's applications that tell something of a call. FreePBX runs hundreds of others for each.
var (
	voicemailApps = []string{"voicemail", "minivmrecord"}
	refusingApps  = []string{"busy", "congestion"}
	// opaqueApps may or may not find the caller a person.
	opaqueApps  = []string{"confbridge", "meetme", "stasis"}
	faxApps     = []string{"receivefax", "sendfax"}
	serviceApps = []string{"voicemailmain", "parkedcall", "pickup", "pickupchan", "chanspy"}
	keptApps    = slices.Concat([]string{"queue", "dial"}, voicemailApps, refusingApps, opaqueApps, faxApps, serviceApps)
)

// KeepEvent returns what we use of an event or a list's entry, and false if that is nothing.
func KeepEvent(m ami.Message) (ami.Message, bool) {
	fields, used := keptFields[m["Event"]]
	app := strings.ToLower(m["Application"])
	switch own := channelIn(m, ""); m["Event"] {
	case "Newchannel", "HangupRequest":
		used = own.isFirst()
	case "Hangup", "Hold", "Unhold", "CoreShowChannel":
		used = own.isFirst() || !own.isLocal() || slices.Contains(voicemailApps, app)
	case "Newexten":
		used = slices.Contains(keptApps, app)
	case "DialBegin":
		used = !channelIn(m, "Dest").isLocal()
	case "DialEnd":
		used = !channelIn(m, "Dest").isLocal() && m["DialStatus"] == "ANSWER"
	}
	if !used {
		return nil, false
	}
	kept := ami.Message{"Event": m["Event"]}
	for _, field := range fields {
		switch value := m[field]; {
		case value == "":
		case strings.HasSuffix(field, "Channel"):
			kept[field] = bareLocal(value)
		default:
			kept[field] = value
		}
	}
	// An application's arguments can hold whatever the caller typed.
	if delete(kept, "AppData"); m["Event"] == "Newexten" && app == "queue" {
		kept["AppData"], _, _ = strings.Cut(m["AppData"], ",")
	}
	if kept["DialString"] != "" {
		kept["DialString"] = bareTargets(kept["DialString"])
	}
	return kept, true
}

var (
	sipScheme = regexp.MustCompile(`\bsips?:`)
	// A trunk's password follows a colon, as in IAX2/user:secret@host. Keys to press once it is answered follow a pause, as in 2025550199ww1234.
	// An erased number's alias has a colon too, and stays.
	targetExtras = regexp.MustCompile(`(` + phone.AliasPrefix + `\w+)|:[^&@/]*|(\d)[wW]+[\d*#][\dwW*#]*`)
)

// bareTargets leaves of Dial's targets only who is rung.
func bareTargets(targets string) string {
	return targetExtras.ReplaceAllString(sipScheme.ReplaceAllString(bareLocal(targets), ""), "$1$2")
}
