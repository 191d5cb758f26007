package practice

import (
	"cmp"
	"time"

	"callvault/internal/call"
	"callvault/internal/platform/refusal"
)

const (
	callbackTriesDefault, callbackTriesMost         = 3, 10
	callbackTargetMinDefault, callbackTargetMinMost = 60, 48 * 60
)

// CallbackTries is how many unanswered tries close a call-back.
func (s Site) CallbackTries() int32 { return cmp.Or(s.callbackTries, callbackTriesDefault) }

// CallbackTargetMin is how many minutes of opening hours a caller should wait for a call-back, at most.
func (s Site) CallbackTargetMin() int32 { return cmp.Or(s.callbackTargetMin, callbackTargetMinDefault) }

// CallbackTarget is CallbackTargetMin as a length of time.
func (s Site) CallbackTarget() time.Duration {
	return time.Duration(s.CallbackTargetMin()) * time.Minute
}

// SetCallbackRules changes both. They have no history, since neither changes a past figure.
func (s *Site) SetCallbackRules(tries, targetMin int32) error {
	if tries < 1 || tries > callbackTriesMost {
		return refusal.Invalid("the number of tries before a call-back closes must be from 1 to %d", callbackTriesMost)
	}
	if targetMin < 1 || targetMin > callbackTargetMinMost {
		return refusal.Invalid("the call-back target must be from 1 to %d minutes", callbackTargetMinMost)
	}
	s.callbackTries, s.callbackTargetMin = tries, targetMin
	return nil
}

// PastCallbackTarget reports whether a caller who has been owed a call since a time has waited out the target.
func (s Site) PastCallbackTarget(since, now time.Time) bool {
	if s.ID == call.Unassigned { // It has no opening hours to count in.
		return now.Sub(since) >= s.CallbackTarget()
	}
	_, past := s.OpenFor(s.CallbackTarget(), since, now)
	return past
}
