package server

// Patterns lists the routing table for tests, which sit outside the package so
// that they can start the whole app.
func Patterns() []string {
	var patterns []string
	for _, rt := range new(Server).routes() {
		patterns = append(patterns, rt.pattern)
	}
	return patterns
}
