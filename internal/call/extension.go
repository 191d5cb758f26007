package call

// ExtensionKind says what is behind an extension.
type ExtensionKind string

// The kinds of extension. Their values are stored.
const (
	PersonExtension ExtensionKind = "person"
	QueueExtension  ExtensionKind = "queue"
	SystemExtension ExtensionKind = "system" // a menu, a mailbox, an announcement and the like
)

// Extension is what the provider's directory says of one. It is zero when there is no directory.
type Extension struct {
	Kind ExtensionKind
	Name string
}
