package main

import (
	"bytes"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
)

func TestHelpFitsATerminal(t *testing.T) {
	for _, name := range append(commandNames(), "") {
		var help bytes.Buffer
		call(t.TempDir(), nil, &help, &help, strings.Fields(name+" --help")...)
		lines := strings.Split(strings.TrimSpace(help.String()), "\n")
		if name == "" && len(lines) > 23 {
			t.Errorf("the overview has %d lines", len(lines))
		}
		for _, line := range lines {
			if term.Width(line) > 80 {
				t.Errorf("%s: wider than 80 columns: %s", name, line)
			}
		}
	}
}

func TestProgressShowsOnlyAfterASecondAndIsErased(t *testing.T) {
	for length, want := range map[time.Duration]string{
		900 * time.Millisecond:  "",
		1050 * time.Millisecond: "\r⠋ rendering 2 of 5\x1b[K\r\x1b[K",
	} {
		synctest.Test(t, func(t *testing.T) {
			var screen bytes.Buffer
			p := startProgress(&screen, time.Second)
			p.count("rendering", 2, 5)
			time.Sleep(length)
			p.stop()
			if screen.String() != want {
				t.Errorf("after %v: got %q, want %q", length, &screen, want)
			}
		})
	}
}
