// Calls Kiln through P/Invoke, as a Unity script would: makes a mesh, bakes it, takes its buffers.
using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Text;

#if !UNITY_5_3_OR_NEWER
// Unity has this attribute, and IL2CPP knows it by its name.
namespace AOT {
  [AttributeUsage(AttributeTargets.Method)]
  class MonoPInvokeCallbackAttribute : Attribute {
    public MonoPInvokeCallbackAttribute(Type type) {}
  }
}
#endif

// Kiln's text is UTF-8. A plain `string` would cross in the system's code page, and not every
// runtime can be told otherwise for an array or a field. So texts cross as pointers.
sealed class Utf8 : IDisposable {
  public readonly IntPtr[] Texts;

  public Utf8(params string[] texts) {
    Texts = Array.ConvertAll(texts, text => {
      byte[] bytes = Encoding.UTF8.GetBytes(text + '\0');
      IntPtr memory = Marshal.AllocHGlobal(bytes.Length);
      Marshal.Copy(bytes, 0, memory, bytes.Length);
      return memory;
    });
  }
  public void Dispose() { Array.ForEach(Texts, Marshal.FreeHGlobal); }

  public static string Read(IntPtr text) {
    int length = 0;
    while (Marshal.ReadByte(text, length) != 0) ++length;
    var bytes = new byte[length];
    Marshal.Copy(text, bytes, 0, length);
    return Encoding.UTF8.GetString(bytes);
  }
}

static class Kiln {
  const string Library = "kiln_c";
  public const int StaleHandle = 2, Io = 7, Cancelled = 8, Float32 = 0, Unorm8 = 2, Unity = 1;

  public struct Range { public uint First, Count; }
  public struct Field { public IntPtr Attribute; public int Format, Size; public UIntPtr Offset; }
  public struct Vertex { public float X, Y, Z; public byte R, G, B, A; }
  [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
  public delegate int Progress(float fraction, IntPtr context);

  [DllImport(Library)] static extern IntPtr kiln_last_error();
  [DllImport(Library)] public static extern int kiln_destroy(ulong handle);
  [DllImport(Library)] public static extern int kiln_set_progress(Progress progress, IntPtr context);
  [DllImport(Library)] public static extern int kiln_detail_create(out ulong detail);
  [DllImport(Library)] static extern int kiln_run(
      ulong detail, IntPtr step, ulong second, IntPtr[] options, UIntPtr count);
  [DllImport(Library)] public static extern int kiln_snapshot_create(
      ulong detail, IntPtr[] attributes, UIntPtr count, out ulong snapshot);
  [DllImport(Library)] public static extern int kiln_snapshot_counts(
      ulong snapshot, out UIntPtr vertices, out UIntPtr indices);
  [DllImport(Library)] public static extern int kiln_snapshot_write_vertices(
      ulong snapshot, Range vertices, Field[] fields, UIntPtr fieldCount, UIntPtr stride,
      int convention, [Out] Vertex[] buffer, UIntPtr bytes);
  [DllImport(Library)] public static extern int kiln_snapshot_write_indices(
      ulong snapshot, Range indices, UIntPtr indexBytes, int convention, [Out] ushort[] buffer,
      UIntPtr bytes);

  public static int Run(ulong detail, string step, params string[] options) {
    using (Utf8 name = new Utf8(step), words = new Utf8(options))
      return kiln_run(detail, name.Texts[0], 0, words.Texts, (UIntPtr)options.Length);
  }

  public static string LastError() { return Utf8.Read(kiln_last_error()); }

  public static void Expect(int status, int wanted = 0) {
    if (status != wanted) throw new Exception(status + ": " + LastError());
  }
}

static class Bake {
  // IL2CPP lets native code call only a static method with this attribute. What a lambda would have
  // captured comes through the context.
  [AOT.MonoPInvokeCallback(typeof(Kiln.Progress))]
  static int Cancel(float fraction, IntPtr context) {
    ((float[])GCHandle.FromIntPtr(context).Target)[0] = fraction;
    return 0;
  }
  static readonly Kiln.Progress cancel = Cancel;  // A field, so that it is never collected.

  static bool SavesAndLoads(ulong mesh) {
    const string path = "t\u00fcr-\u7aaf-\U0001F3FA.ply";
    Kiln.Expect(Kiln.Run(mesh, "save", "file=" + path));
    Kiln.Expect(Kiln.Run(mesh, "load", "file=" + path));
    Kiln.Expect(Kiln.Run(mesh, "load", "file=no-" + path), Kiln.Io);
    return Kiln.LastError().Contains("no-" + path) && File.Exists(path);
  }

  static int Main() {
    Kiln.Expect(Kiln.kiln_detail_create(out ulong mesh));
    Kiln.Expect(Kiln.Run(mesh, "torus", "rows=12", "columns=24"));
    Kiln.Expect(Kiln.Run(mesh, "transform", "translate=3,0,0"));
    float[] heard = {-1};
    GCHandle context = GCHandle.Alloc(heard);
    Kiln.Expect(Kiln.kiln_set_progress(cancel, GCHandle.ToIntPtr(context)));
    Kiln.Expect(Kiln.Run(mesh, "bake-ao"), Kiln.Cancelled);
    Kiln.Expect(Kiln.kiln_set_progress(null, IntPtr.Zero));
    context.Free();
    Kiln.Expect(Kiln.Run(mesh, "bake-ao", "samples=64"));

    var names = new Utf8("Cd", "P");
    Kiln.Expect(Kiln.kiln_snapshot_create(mesh, names.Texts, (UIntPtr)1, out ulong snapshot));
    Kiln.Expect(Kiln.kiln_snapshot_counts(snapshot, out UIntPtr vertexCount, out UIntPtr indexCount));
    var vertices = new Kiln.Vertex[(int)vertexCount];
    var indices = new ushort[(int)indexCount];
    var fields = new[] {
      new Kiln.Field {Attribute = names.Texts[1], Format = Kiln.Float32, Size = 3},
      new Kiln.Field {Attribute = names.Texts[0], Format = Kiln.Unorm8, Size = 4, Offset = (UIntPtr)12}};
    Kiln.Expect(Kiln.kiln_snapshot_write_vertices(
        snapshot, new Kiln.Range {Count = (uint)vertexCount}, fields, (UIntPtr)2, (UIntPtr)16,
        Kiln.Unity, vertices, (UIntPtr)(16 * vertices.Length)));
    Kiln.Expect(Kiln.kiln_snapshot_write_indices(
        snapshot, new Kiln.Range {Count = (uint)indexCount}, (UIntPtr)2, Kiln.Unity, indices,
        (UIntPtr)(2 * indices.Length)));
    names.Dispose();
    bool hasText = SavesAndLoads(mesh);
    Kiln.Expect(Kiln.kiln_destroy(snapshot));
    Kiln.Expect(Kiln.kiln_destroy(mesh));
    Kiln.Expect(Kiln.Run(mesh, "info"), Kiln.StaleHandle);

    bool isRight = hasText && heard[0] >= 0 &&
                   indices.Length == 6 * 12 * 24 && Array.Exists(indices, index => index == 287) &&
                   Array.TrueForAll(vertices, vertex => vertex.X < -2 && vertex.A == 255) &&
                   Array.Exists(vertices, vertex => vertex.R < 230) &&
                   Array.Exists(vertices, vertex => vertex.R == 255);
    Console.WriteLine(isRight ? "C# has its buffers." : "The buffers are wrong.");
    return isRight ? 0 : 1;
  }
}
