package listing

import "testing"

func TestEscape(t *testing.T) {
	for text, want := range map[string]string{
		"grüß 日本 👩\u200d🚀 \"a\\b\" \ufffd": "grüß 日本 👩\u200d🚀 \"a\\b\" \ufffd",
		"a\x1b[2Jb\n\x00\x7f":              `a\x1b[2Jb\n\x00\x7f`,
		"\u009b\u202e\u2028é":              `\u009b\u202e\u2028é`,
		"cut \xe6\x97":                     `cut \xe6\x97`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
