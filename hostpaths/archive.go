package hostpaths

import (
	"archive/tar"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Limits of an archive. One file in it is bounded by [MaxFileBytes].
const (
	// MaxSnapshotBytes bounds the text of an archive's files, names and links together.
	MaxSnapshotBytes = 64 << 20
	// MaxSnapshotEntries bounds its files, links and folders.
	MaxSnapshotEntries = 1 << 18

	maxNameBytes = 1024
	// Tar adds a header and padding of 512 bytes each to an entry.
	maxTarBytes = MaxSnapshotBytes + MaxSnapshotEntries*1024
)

var errOutside = errors.New("points outside the archive")

func readArchive(name string) (memory, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	stream, err := decompress(bufio.NewReader(file))
	if err != nil {
		return nil, err
	}
	bounded := &io.LimitedReader{R: stream, N: maxTarBytes}
	files, err := untar(tar.NewReader(bounded))
	if err == nil {
		// The checksum comes after the end of the tar stream.
		_, err = io.Copy(io.Discard, bounded)
	}
	if bounded.N == 0 {
		return nil, fmt.Errorf("%w: unpacks to over %d MiB", ErrTooLarge, maxTarBytes>>20)
	} else if err != nil {
		return nil, err
	}
	return hostTree(files)
}

func decompress(file *bufio.Reader) (io.Reader, error) {
	switch magic, _ := file.Peek(2); string(magic) {
	case "\x1f\x8b":
		return gzip.NewReader(file)
	case "BZ":
		return bzip2.NewReader(file), nil
	}
	return nil, errors.New("neither a directory nor a .tar.gz or .tar.bz2 archive")
}

func untar(archive *tar.Reader) (memory, error) {
	files := newMemory()
	var size budget
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, fmt.Errorf("damaged archive: %w", err)
		}
		// Names are cloned, since they may be slices of an extended header a thousand times their size.
		name := strings.Clone(path.Clean(header.Name))
		if err := size.spend(header); err != nil {
			return nil, err
		}
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("entry %q %w", header.Name, errOutside)
		}
		n, err := readEntry(archive, header, files)
		if err == nil && n != nil {
			err = files.put(name, n)
		}
		if err != nil {
			return nil, err
		}
	}
}

// budget holds an archive to its limits, when it is read and when it is written.
type budget struct{ entries, bytes int64 }

func (b *budget) spend(header *tar.Header) error {
	b.entries++
	b.bytes += max(0, header.Size) + int64(len(header.Name)+len(header.Linkname))
	switch {
	case max(len(header.Name), len(header.Linkname)) > maxNameBytes:
		return fmt.Errorf("%w: a name of over %d bytes", ErrTooLarge, maxNameBytes)
	case header.Size > MaxFileBytes:
		return fmt.Errorf("%w: %q is over %d MiB", ErrTooLarge, header.Name, MaxFileBytes>>20)
	case b.bytes > MaxSnapshotBytes:
		return fmt.Errorf("%w: holds over %d MiB", ErrTooLarge, MaxSnapshotBytes>>20)
	case b.entries > MaxSnapshotEntries:
		return fmt.Errorf("%w: over %d entries", ErrTooLarge, MaxSnapshotEntries)
	}
	return nil
}

// readEntry gives nil for devices, pipes and tar's own records.
func readEntry(archive io.Reader, header *tar.Header, files memory) (*node, error) {
	permissions := header.FileInfo().Mode().Perm()
	switch header.Typeflag {
	case tar.TypeDir:
		return &node{mode: fs.ModeDir | permissions}, nil
	case tar.TypeSymlink:
		return &node{mode: fs.ModeSymlink | permissions, target: strings.Clone(header.Linkname)}, nil
	case tar.TypeLink:
		if original := files[path.Clean(header.Linkname)]; original != nil && !original.mode.IsDir() {
			return new(*original), nil
		}
		return nil, fmt.Errorf("hard link %q to %q %w", header.Name, header.Linkname, errOutside)
	case tar.TypeReg, tar.TypeGNUSparse:
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(archive, data); err != nil {
			return nil, fmt.Errorf("damaged archive: %q: %w", header.Name, err)
		}
		return &node{mode: permissions, data: data}, nil
	}
	return nil, nil
}

// hostTree finds the host's root in an archive, at the top or in a single folder, and checks that no link leaves it.
func hostTree(files memory) (memory, error) {
	for name, n := range files {
		if n.mode&fs.ModeSymlink != 0 && leavesRoot(name, n.target) {
			return nil, fmt.Errorf("link %q to %q %w", name, n.target, errOutside)
		}
	}
	isHost := func(dir string) bool {
		return files[path.Join(dir, "sys")] != nil || files[path.Join(dir, "proc")] != nil
	}
	if isHost(".") || files[ManifestName] != nil {
		return files, nil
	}
	top := slices.DeleteFunc(slices.Clone(files["."].names), func(dir string) bool { return !isHost(dir) })
	if len(top) != 1 {
		return nil, errors.New("the archive holds no sys or proc folder, at its top or in one folder there")
	}
	inner := memory{".": files[top[0]]}
	for name, n := range files {
		if name, ok := strings.CutPrefix(name, top[0]+"/"); ok {
			inner[name] = n
		}
	}
	return hostTree(inner)
}

func leavesRoot(link, target string) bool {
	return path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(link), target))
}
