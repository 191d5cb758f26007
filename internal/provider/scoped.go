package provider

// Scoped is an account whose credentials say whose calls they read.
type Scoped interface {
	// Covers reports whether they may read the calls of the account or connection that a webhook names.
	Covers(named string) bool
}
