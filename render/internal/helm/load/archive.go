package load

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
)

// maxPackageDepth bounds packages within packages, of which one can be made to hold itself.
const maxPackageDepth = 20

func (l *Loader) unpack(name string, packed io.Reader) (*Chart, error) {
	if strings.Count(name, ".tgz/") > maxPackageDepth {
		return nil, yamlfile.FileError(name, fmt.Sprintf("packages nest more than the limit of %d deep", maxPackageDepth))
	}
	files, err := l.readArchive(name, packed, "")
	if err != nil {
		return nil, err
	}
	return l.assemble(name, "", files)
}

// readArchive returns the files of a package. It stops early at the one called last.
func (l *Loader) readArchive(name string, packed io.Reader, last string) (contents, error) {
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return nil, yamlfile.FileError(name, "this is not a packaged chart: "+err.Error())
	}
	// Headers count too: the tar reader can pass over any number of them in one call.
	stream := &io.LimitedReader{R: unzipped, N: l.Limit - l.used}
	archive, files := tar.NewReader(stream), contents{}
	for files[last] == nil {
		header, err := archive.Next()
		switch {
		case err == nil:
			err = l.readEntry(name, header, archive, files)
		case stream.N <= 0:
			err = l.Charge(name, l.Limit)
		case errors.Is(err, io.EOF):
			return files, nil
		default:
			err = yamlfile.FileError(name, "the package is damaged: "+err.Error())
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (l *Loader) readEntry(name string, header *tar.Header, content io.Reader, files contents) error {
	if err := l.Charge(name, max(0, header.Size)); err != nil || !header.FileInfo().Mode().IsRegular() ||
		header.Typeflag == tar.TypeXGlobalHeader {
		return err
	}
	_, within, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/")
	within = path.Clean(within)
	if within == "." || !fs.ValidPath(within) || strings.Count(within, "/") > l.yamlLimits().Depth {
		return yamlfile.FileError(name, fmt.Sprintf("the package holds %.200q, which lies outside its chart", header.Name))
	}
	data := make([]byte, header.Size)
	if _, err := io.ReadFull(content, data); err != nil {
		return yamlfile.FileError(name, "the package is damaged: "+err.Error())
	}
	files[within] = data
	return nil
}
