package voicemail

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

func TestOnlyAudioIsServed(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		"RIFF\x24\x00\x00\x00WAVEfmt ":                  "audio/wav",
		"ID3\x04\x00\x00\x00\x00\x00\x00\xff\xfb":       "audio/mpeg",
		"\xff\xf3\x48\xc4" + strings.Repeat("\x00", 20): "audio/mpeg",
		"OggS" + strings.Repeat("\x00", 20):             "audio/ogg",
		"<!DOCTYPE html><script>alert(1)</script>":      "",
		"RIFF\x24\x00\x00\x00WEBPVP8 ":                  "",
		"\xff\xfe<\x00h\x00t\x00m\x00l\x00>\x00":        "",
		"RIFF":                                          "",
		"":                                              "",
	} {
		if got, err := readAudio([]byte(body)); got.ContentType != want || (err != nil) != (want == "") {
			t.Errorf("%q: %q, %v", body, got.ContentType, err)
		}
	}
}

func TestHeldAudioIsBoundedInTimeAndSize(t *testing.T) {
	t.Parallel()
	var h heldAudio
	now, half := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC), Audio{Body: make([]byte, heldBytes/2)}
	for i := range byte(3) {
		h.put(uuid.UUID{i}, half, now)
	}
	for i, want := range []bool{false, true, true} {
		if _, held := h.get(uuid.UUID{byte(i)}, now.Add(heldFor-time.Second)); held != want {
			t.Errorf("message %d is held: %v", i, held)
		}
	}
	if _, held := h.get(uuid.UUID{2}, now.Add(heldFor)); held {
		t.Error("a message is held past its time")
	}
}

func TestALongTranscriptIsCutBetweenLetters(t *testing.T) {
	t.Parallel()
	got := readTranscript("a" + strings.Repeat("é", maxTranscript))
	if !utf8.ValidString(got) || len(got) > maxTranscript+len("…") || !strings.HasSuffix(got, "é…") {
		t.Errorf("%d bytes, ending %q", len(got), got[len(got)-8:])
	}
}
