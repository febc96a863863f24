package main

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
)

const eraseLine = "\r\x1b[K"

// progress shows what a long run is doing, on one line of a terminal. A nil *progress shows nothing.
type progress struct {
	status atomic.Pointer[string]
	halt   func()
}

// startProgress draws on w from the time that delay has passed.
func startProgress(w io.Writer, delay time.Duration) *progress {
	p := &progress{}
	p.say("starting")
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		for frame := 0; ; frame++ {
			select {
			case <-done:
				return
			case <-time.After(delay):
			}
			if frame == 0 {
				defer fmt.Fprint(w, eraseLine)
			}
			fmt.Fprintf(w, "\r%c %s\x1b[K", frames[frame%len(frames)], *p.status.Load())
			delay = 100 * time.Millisecond
		}
	})
	p.halt = sync.OnceFunc(func() {
		close(done)
		drawing.Wait()
	})
	return p
}

func (p *progress) say(status string) {
	if p != nil {
		p.status.Store(&status)
	}
}

// count shows a stage, with how many of its units are done. total is 0 if the stage has not counted them.
func (p *progress) count(stage string, done, total int) {
	if p == nil {
		return
	}
	if total > 0 {
		stage = fmt.Sprintf("%s %d of %d", stage, done, total)
	}
	p.say(term.Escape(stage))
}

// stop erases the line, and returns once nothing more will be drawn.
func (p *progress) stop() {
	if p != nil {
		p.halt()
	}
}

// erasing is a terminal that shows progress. What is written to it takes the place of that line, and does not run on from it.
type erasing struct{ terminal io.Writer }

func (e erasing) Write(message []byte) (int, error) {
	_, err := e.terminal.Write(append([]byte(eraseLine), message...))
	return len(message), err
}
