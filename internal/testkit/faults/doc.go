// Package faults holds the fault suite, and nothing but tests. Two Callvault
// processes share a PostgreSQL with a synchronous standby while things are
// broken under them, and a sender's own ledger says what must have survived.
// It needs Linux, to put limits on processes that are already running.
package faults
