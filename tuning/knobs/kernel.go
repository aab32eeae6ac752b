package knobs

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"hostfit.dev/hostfit/hostpaths"
)

// Kernel is one look at a host's knobs. It remembers what it has read, and is for one goroutine.
type Kernel struct {
	ctx  context.Context
	host Host
	root *hostpaths.Root

	knobs map[ID]*Knob
	// generation counts the calls of Forget, starting at 1.
	generation int
	locator    *hostpaths.Locator
	folders    map[string]*folder
	namespaces map[string]bool
	// texts, meminfo and nicGroups are what has been read since the last write, other than knobs.
	texts     map[string]string
	meminfo   map[string]int64
	nicGroups map[ID]nicReading

	// kubeletRunsStatic looks for kubelet at its first call.
	kubeletRunsStatic func() bool
}

// NewKernel has read nothing yet. The context bounds calls to systemd.
func NewKernel(ctx context.Context, host Host) *Kernel {
	k := &Kernel{
		ctx: ctx, host: host, root: host.Root, knobs: map[ID]*Knob{}, namespaces: map[string]bool{},
		folders: map[string]*folder{}, texts: map[string]string{}, meminfo: map[string]int64{}, nicGroups: map[ID]nicReading{},
		kubeletRunsStatic: sync.OnceValue(func() bool { return kubeletRunsStatic(host.Root) }),
	}
	k.Forget()
	return k
}

// Knob gives the one Knob for an ID.
func (k *Kernel) Knob(id ID) *Knob {
	knob := k.knobs[id]
	if knob == nil {
		knob = &Knob{ID: id, kernel: k}
		knob.describe()
		k.knobs[id] = knob
	}
	return knob
}

// Forget drops all that has been read.
func (k *Kernel) Forget() {
	k.generation++
	k.locator = k.root.NewLocator()
	clear(k.folders)
	k.forgetContext()
}

func (k *Kernel) forgetContext() {
	clear(k.texts)
	clear(k.meminfo)
	clear(k.nicGroups)
}

// locate follows links, so that one file is one knob and guards see where a write would land.
func (k *Kernel) locate(name string) (ID, error) {
	located, err := k.locator.Locate(name)
	if err != nil {
		return file(name), err
	}
	return file(located), nil
}

// files locates some names, and leaves out those that lead nowhere.
func (k *Kernel) files(names ...string) []ID {
	var ids []ID
	for _, name := range names {
		if id, err := k.locate(name); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// matches is for this package's own patterns, where no match and no folder mean the same.
func (k *Kernel) matches(pattern string) []string {
	names, _ := k.root.Glob(pattern)
	return names
}

// text reads a file that informs about a knob. One that cannot be read is empty.
func (k *Kernel) text(name string) string {
	text, cached := k.texts[name]
	if !cached {
		text, _ = k.root.Read(name)
		k.texts[name] = text
	}
	return text
}

// number gives the first field of such a file, or 0.
func (k *Kernel) number(name string) int64 { return firstNumber(k.text(name)) }

func firstNumber(text string) int64 {
	for field := range strings.FieldsSeq(text) {
		number, _ := strconv.ParseInt(field, 10, 64)
		return number
	}
	return 0
}

const meminfoPath = "proc/meminfo"

// memory gives a line of /proc/meminfo in bytes, or 0 if there is none.
func (k *Kernel) memory(name string) int64 {
	bytes, cached := k.meminfo[name]
	if !cached {
		bytes = readMeminfo(k.root, name)
		k.meminfo[name] = bytes
	}
	return bytes
}

func readMeminfo(root *hostpaths.Root, name string) int64 {
	return hostpaths.Extract(root, func(root *hostpaths.Root) int64 {
		text, _ := root.Read(meminfoPath)
		_, rest, _ := strings.Cut("\n"+text, "\n"+name+":")
		return firstNumber(rest) << 10
	})
}

func (k *Kernel) totalMemory() int64 {
	if total := k.memory("MemTotal"); total > 0 {
		return total
	}
	return memoryOf(k.host.Hardware.Nodes)
}
