package sysctld

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const sample = `# comment
; another

vm.swappiness = 10 # why
-net/ipv4/conf/eth0.5/rp_filter=2
-net.ipv4.conf.lo.rp_filter
kernel.core_pattern = core #%p
`

func TestParseAsPeopleSaveIt(t *testing.T) {
	want := []Entry{
		{File: "f", Line: 4, Key: "vm.swappiness", Path: "vm/swappiness", Value: "10"},
		{File: "f", Line: 5, Key: "net/ipv4/conf/eth0.5/rp_filter", Path: "net/ipv4/conf/eth0.5/rp_filter", Value: "2", Optional: true},
		{File: "f", Line: 6, Key: "net.ipv4.conf.lo.rp_filter", Path: "net/ipv4/conf/lo/rp_filter", Exclude: true},
		{File: "f", Line: 7, Key: "kernel.core_pattern", Path: "kernel/core_pattern", Value: "core #%p"},
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for _, text := range []string{
		sample, "\ufeff" + sample, wide, strings.TrimSpace(sample), strings.ReplaceAll(sample, "\n", "\r\n"),
		strings.ReplaceAll(sample, "\n", "\r"), strings.ReplaceAll(sample, " = ", "\t=\t"), strings.ReplaceAll(sample, "\n", " \n\t"),
	} {
		got, err := Parse("f", []byte(text))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestBadLineIsNamedAndLosesNoOther(t *testing.T) {
	for _, line := range []string{"vm.swappiness 10", "= 1", "swappiness = 1", "VM.Swappiness = 1", "vm/../../x = 1", "vm.a[ = 1", "vm.a = \xff", "[sysctl]"} {
		entries, err := Parse("f", []byte("vm.a = 1\n"+line+"\nvm.b = 2"))
		if len(entries) != 2 || err == nil || !strings.HasPrefix(err.Error(), "f:2: ") {
			t.Errorf("%q gave %v, %v", line, entries, err)
		}
	}
}

type tree struct{ fstest.MapFS }

func (t tree) List(dir string) ([]string, error) {
	names, err := fs.Glob(t.MapFS, dir+"/*")
	for i := range names {
		names[i] = path.Base(names[i])
	}
	return names, err
}

func TestFoldersOverrideAndGlobsYield(t *testing.T) {
	files := tree{fstest.MapFS{
		"usr/lib/sysctl.d/50-a.conf": {Data: []byte("vm.masked = 1")},
		"etc/sysctl.d/50-a.conf":     {Data: []byte("vm.x = 1\nnet.eth0.k = 1\n-net.lo.k")},
		"usr/lib/sysctl.d/60-b.conf": {Data: []byte("vm/x = 2\nnet.*.k = 2\nnet.[!e]*.k = 3")},
		"etc/sysctl.d/70-c.conf~":    {Data: []byte("vm.x = 3")},
	}}
	entries, err := ReadFolders(files, SystemFolders()...)
	if err != nil || len(Effective(entries)) != 5 {
		t.Fatal(entries, err)
	}
	for name, want := range map[string]string{"vm/masked": "", "vm/x": "2", "net/eth0/k": "1", "net/eth1/k": "2", "net/wlan/k": "3", "net/lo/k": ""} {
		if got, found := Lookup(entries, name); got.Value != want || found != (want != "") {
			t.Errorf("%s is set by %+v", name, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, _ := Parse("f", data)
		for _, entry := range entries {
			if !fs.ValidPath(entry.Path) {
				t.Fatalf("%+v leaves /proc/sys", entry)
			}
			again, err := Parse("f", fmt.Appendf(nil, "-%s = %s", entry.Key, entry.Value))
			if err != nil || len(again) != 1 || again[0].Path != entry.Path || again[0].Value != entry.Value {
				t.Fatalf("%+v reads again as %+v, %v", entry, again, err)
			}
		}
	})
}
