package hostpaths

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type member struct {
	tar.Header
	text string
}

func fileMember(name, text string) member {
	return member{tar.Header{Name: name, Size: int64(len(text)), Mode: 0o644}, text}
}

func linkMember(kind byte, name, target string) member {
	return member{Header: tar.Header{Typeflag: kind, Name: name, Linkname: target}}
}

func pack(t *testing.T, members ...member) []byte {
	var packed bytes.Buffer
	stream, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	archive := tar.NewWriter(stream)
	for _, m := range members {
		check(t, archive.WriteHeader(&m.Header))
		_, err := archive.Write([]byte(m.text))
		check(t, err)
	}
	_ = archive.Close() // A member may promise more than it holds.
	check(t, stream.Close())
	return packed.Bytes()
}

func openPacked(t *testing.T, packed []byte) (*Root, error) {
	name := filepath.Join(t.TempDir(), "host.tar.gz")
	check(t, os.WriteFile(name, packed, 0o600))
	return Open(name)
}

func TestPlainCapturesOpen(t *testing.T) {
	for _, top := range []string{"", "./", "some-host/", "./some-host/"} {
		root, err := openPacked(t, pack(t,
			fileMember(top+"sys/devices/a/value", "1\n"),
			linkMember(tar.TypeSymlink, top+"sys/class/a", "../devices/a/"),
			linkMember(tar.TypeLink, top+"proc/same", top+"sys/devices/a/value"),
			linkMember(tar.TypeFifo, top+"proc/pipe", "")))
		check(t, err)
		for _, name := range []string{"sys/class/a/value", "proc/same"} {
			if text, err := root.Read(name); text != "1" {
				t.Errorf("under %q, %s: %q, %v", top, name, text, err)
			}
		}
	}
}

func TestBadArchivesAreRefused(t *testing.T) {
	host := fileMember("sys/value", strings.Repeat("1", 5000))
	good := pack(t, host)
	wrongSum := bytes.Clone(good)
	wrongSum[len(wrongSum)-6]++
	var bulk []member
	for i := range MaxSnapshotBytes/MaxFileBytes + 1 {
		bulk = append(bulk, fileMember(fmt.Sprint("sys/", i), string(make([]byte, MaxFileBytes))))
	}
	withManifest := func(text string) []byte { return pack(t, host, fileMember(ManifestName, text)) }

	for name, test := range map[string]struct {
		packed []byte
		want   string
	}{
		"name above the top":      {pack(t, host, fileMember("sys/../../x", "")), "points outside"},
		"absolute name":           {pack(t, host, fileMember("/etc/x", "")), "points outside"},
		"absolute link":           {pack(t, host, linkMember(tar.TypeSymlink, "proc", "/proc")), "points outside"},
		"link above the top":      {pack(t, host, linkMember(tar.TypeSymlink, "sys/x", "../../x")), "points outside"},
		"link above the host":     {pack(t, linkMember(tar.TypeSymlink, "host/sys", "../x")), "points outside"},
		"hard link":               {pack(t, host, linkMember(tar.TypeLink, "sys/x", "/etc/passwd")), "points outside"},
		"file through a link":     {pack(t, host, linkMember(tar.TypeSymlink, "a", "sys"), fileMember("a/x", "")), "not a folder"},
		"huge file":               {pack(t, member{Header: tar.Header{Name: "sys/x", Size: 1 << 40}}), "too large"},
		"many large files":        {pack(t, bulk...), "too large"},
		"long name":               {pack(t, fileMember(strings.Repeat("a/", 600)+"x", "")), "too large"},
		"cut short":               {good[:len(good)/2], "damaged"},
		"wrong checksum":          {wrongSum, "checksum"},
		"no archive":              {[]byte("kind: NodeRule\n"), "neither a directory nor"},
		"no host":                 {pack(t, fileMember("README", "")), "no sys or proc"},
		"newer format":            {withManifest(`{"version": 2, "faults": []}`), "use a newer hostfit"},
		"no format":               {withManifest(`{}`), "no format version"},
		"manifest naming outside": {withManifest(`{"version": 1, "faults": {"../x": {"errno": 5}}}`), "points outside"},
	} {
		if _, err := openPacked(t, test.packed); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", name, err, test.want)
		}
	}
}
