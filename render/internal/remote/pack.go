package remote

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// demultiplexed returns the pack in a server's answer, without the messages that it may be interleaved with.
func demultiplexed(request *packp.UploadPackRequest, response io.Reader) io.Reader {
	switch {
	case request.Capabilities.Supports(capability.Sideband64k):
		return sideband.NewDemuxer(sideband.Sideband64k, response)
	case request.Capabilities.Supports(capability.Sideband):
		return sideband.NewDemuxer(sideband.Sideband, response)
	}
	return response
}

// objectsPerFile is how many objects a pack may have for each file that a checkout may have. Its history takes the rest.
const objectsPerFile = 10

// checkPack refuses a pack that would unpack to more than the limits. go-git builds each object in memory, and a few bytes of
// a delta can stand for gigabytes.
func checkPack(file io.ReaderAt, limits checkoutLimits) error {
	scanner := packfile.NewScanner(io.NewSectionReader(file, 0, limits.bytes))
	_, count, err := scanner.Header()
	if err != nil {
		return damagedPack(err)
	}
	if int64(count) > int64(limits.files)*objectsPerFile {
		return fmt.Errorf("it has more than the limit of %d Git objects", limits.files*objectsPerFile)
	}
	room := limits.bytes
	for range count {
		size, err := nextObjectSize(scanner, limits)
		if err != nil {
			return err
		}
		room -= size
		if room < 0 {
			return limits.whole().exceeded()
		}
	}
	return nil
}

// nextObjectSize returns the size of a pack's next object, or for a delta, of the object that it makes.
func nextObjectSize(scanner *packfile.Scanner, limits checkoutLimits) (int64, error) {
	header, err := scanner.NextObjectHeader()
	if err != nil {
		return 0, damagedPack(err)
	}
	if header.Length > limits.fileBytes {
		return 0, limits.file().exceeded()
	}
	if !header.Type.IsDelta() {
		return header.Length, nil
	}
	var delta bytes.Buffer
	if _, _, err := scanner.NextObject(&delta); err != nil {
		return 0, damagedPack(err)
	}
	// A delta starts with the sizes of its base and of its result.
	_, baseErr := binary.ReadUvarint(&delta)
	size, err := binary.ReadUvarint(&delta)
	switch {
	case baseErr != nil || err != nil:
		return 0, damagedPack(errors.New("a delta does not state its size"))
	case size > uint64(limits.fileBytes):
		return 0, limits.file().exceeded()
	}
	return max(int64(size), header.Length), nil
}

func damagedPack(err error) error { return fmt.Errorf("what the Git server sent is damaged: %w", err) }
