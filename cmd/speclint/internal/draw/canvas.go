package draw

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/render/manifest"
)

// Options say how to draw.
type Options struct {
	Palette term.Palette
	// Columns is the width of the terminal, or 0 if the drawing goes elsewhere.
	Columns int
	// Verbose folds nothing away: like nodes, skipped files, tests that pass.
	Verbose bool
}

const noWorkloads = "No workload was rendered, so there are no pods to place."

type canvas struct {
	Options
	out bytes.Buffer
}

func (c *canvas) paint(style term.Style, s string) string { return c.Palette.Paint(style, s) }

// width is where lines wrap. Prose is hard to read past 120 columns, however wide the terminal.
func (c *canvas) width() int { return min(cmp.Or(c.Columns, 120), 120) }

func (c *canvas) print(lines ...string) {
	for _, line := range lines {
		c.out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}

// paragraph sets lines apart from what is above them.
func (c *canvas) paragraph(lines ...string) {
	if c.out.Len() > 0 && len(lines) > 0 {
		c.print("")
	}
	c.print(lines...)
}

// hanging prints a sentence that wraps to the right of its prefix.
func (c *canvas) hanging(prefix, sentence string) {
	c.print(term.Hang(prefix, term.Escape(strings.Join(strings.Fields(sentence), " ")), term.Width(prefix), c.width()))
}

func (c *canvas) title(target string, units []string) string {
	if target != "" {
		return c.paint(term.Bold, "target "+term.Escape(target))
	}
	return c.paint(term.Bold, term.Escape(strings.Join(units, ", ")))
}

// finish lists what was left out, and writes the drawing.
func (c *canvas) finish(w io.Writer, skipped []manifest.Skip) error {
	var lines []string
	for _, skip := range skipped {
		lines = append(lines, c.paint(term.Faint, "skipped "+term.Escape(skip.Path+": "+skip.Reason)))
	}
	if len(lines) > 3 && !c.Verbose {
		lines = []string{c.paint(term.Faint, fmt.Sprintf("%d skipped (-v shows them)", len(lines)))}
	}
	c.paragraph(lines...)
	_, err := c.out.WriteTo(w)
	return err
}
