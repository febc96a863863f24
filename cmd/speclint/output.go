package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/cmd/speclint/internal/report"
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/internal/atomicfile"
	"github.com/speclint/speclint/internal/repo"
)

// outputs are the values of --format.
type outputs struct {
	// formats are those that the command has.
	formats []string
	asked   []output
}

// An output is a format and where it goes. With no file, that is standard output.
type output struct{ format, file string }

func (o *outputs) add(value string) error {
	format, file, named := strings.Cut(value, "=")
	if err := oneOf(format, o.formats); err != nil {
		return err
	}
	switch {
	case named && file == "":
		return errors.New("name a file after the =")
	case file == "-":
		file = ""
	case named:
		file = filepath.Clean(file)
	}
	if i := slices.IndexFunc(o.asked, func(other output) bool { return other.file == file }); i >= 0 {
		place := cmp.Or(file, "standard output")
		return fmt.Errorf("%s already goes to %s; give each format a place of its own, as NAME=FILE", o.asked[i].format, place)
	}
	o.asked = append(o.asked, output{format, file})
	return nil
}

// all returns the outputs to write. Text goes to standard output unless something else does, or it was sent to a file.
func (o *outputs) all() []output {
	if slices.ContainsFunc(o.asked, func(out output) bool { return out.file == "" || out.format == "text" }) {
		return o.asked
	}
	return append(slices.Clone(o.asked), output{format: "text"})
}

func (o *outputs) has(format string) bool {
	return slices.ContainsFunc(o.all(), func(out output) bool { return out.format == format })
}

// emit calls write for each of the outputs. A file is written whole or not at all.
func (s *session) emit(outputs []output, write func(w io.Writer, format string, look draw.Options) error) error {
	s.progress.stop()
	if err := s.refuseToOverwriteSources(); err != nil {
		return err
	}
	var failures []error
	for _, out := range outputs {
		var buffer bytes.Buffer
		err := write(&buffer, out.format, s.look(out))
		switch {
		case err != nil:
		case out.file == "":
			_, err = buffer.WriteTo(s.stdout)
		default:
			err = atomicfile.Write(repo.Absolute(s.dir, out.file), buffer.Bytes())
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// emitListing writes value as JSON, or has text draw it.
func (s *session) emitListing(value any, text func(io.Writer, draw.Options) error) error {
	return s.emit(s.flags.outputs.all(), func(w io.Writer, format string, look draw.Options) error {
		if format == "json" {
			return report.JSON(w, value)
		}
		return text(w, look)
	})
}

// look says how text is to be drawn for an output.
func (s *session) look(out output) draw.Options {
	columns := 0
	if out.file == "" {
		columns = term.Columns(s.stdout)
	}
	forced := s.flags.colour == "always" && out.file == ""
	colour := forced || s.flags.colour != "never" && columns > 0 && os.Getenv("NO_COLOR") == ""
	return draw.Options{Palette: term.Palette{Colour: colour}, Columns: columns, Verbose: s.flags.verbose}
}
