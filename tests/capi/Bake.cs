// Calls Kiln through P/Invoke, as a Unity script would: makes a mesh, bakes it, takes its buffers.
using System;
using System.Runtime.InteropServices;

static class Kiln {
  const string Library = "kiln_c";
  public const int StaleHandle = 2, Cancelled = 8, Float32 = 0, Unorm8 = 2, Unity = 1;

  public struct Range { public uint First, Count; }
  public struct Field { public string Attribute; public int Format, Size; public UIntPtr Offset; }
  public struct Vertex { public float X, Y, Z; public byte R, G, B, A; }
  [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
  public delegate int Progress(float fraction, IntPtr context);

  [DllImport(Library)] static extern IntPtr kiln_last_error();
  [DllImport(Library)] public static extern int kiln_destroy(ulong handle);
  [DllImport(Library)] public static extern int kiln_set_progress(Progress progress, IntPtr context);
  [DllImport(Library)] public static extern int kiln_detail_create(out ulong detail);
  [DllImport(Library)] static extern int kiln_run(
      ulong detail, string step, ulong second, string[] options, UIntPtr count);
  [DllImport(Library)] public static extern int kiln_snapshot_create(
      ulong detail, string[] attributes, UIntPtr count, out ulong snapshot);
  [DllImport(Library)] public static extern int kiln_snapshot_counts(
      ulong snapshot, out UIntPtr vertices, out UIntPtr indices);
  [DllImport(Library)] public static extern int kiln_snapshot_write_vertices(
      ulong snapshot, Range vertices, Field[] fields, UIntPtr fieldCount, UIntPtr stride,
      int convention, [Out] Vertex[] buffer, UIntPtr bytes);
  [DllImport(Library)] public static extern int kiln_snapshot_write_indices(
      ulong snapshot, Range indices, UIntPtr indexBytes, int convention, [Out] ushort[] buffer,
      UIntPtr bytes);

  public static int Run(ulong detail, string step, params string[] options) {
    return kiln_run(detail, step, 0, options, (UIntPtr)options.Length);
  }

  public static void Expect(int status, int wanted = 0) {
    if (status != wanted) throw new Exception(status + ": " + Marshal.PtrToStringAnsi(kiln_last_error()));
  }
}

static class Bake {
  static int Main() {
    Kiln.Expect(Kiln.kiln_detail_create(out ulong mesh));
    Kiln.Expect(Kiln.Run(mesh, "torus", "rows=12", "columns=24"));
    Kiln.Expect(Kiln.Run(mesh, "transform", "translate=3,0,0"));
    Kiln.Progress cancel = (fraction, context) => 0;
    Kiln.Expect(Kiln.kiln_set_progress(cancel, IntPtr.Zero));
    Kiln.Expect(Kiln.Run(mesh, "bake-ao"), Kiln.Cancelled);
    Kiln.Expect(Kiln.kiln_set_progress(null, IntPtr.Zero));
    GC.KeepAlive(cancel);
    Kiln.Expect(Kiln.Run(mesh, "bake-ao", "samples=64"));

    Kiln.Expect(Kiln.kiln_snapshot_create(mesh, new[] {"Cd"}, (UIntPtr)1, out ulong snapshot));
    Kiln.Expect(Kiln.kiln_snapshot_counts(snapshot, out UIntPtr vertexCount, out UIntPtr indexCount));
    var vertices = new Kiln.Vertex[(int)vertexCount];
    var indices = new ushort[(int)indexCount];
    var fields = new[] {
      new Kiln.Field {Attribute = "P", Format = Kiln.Float32, Size = 3},
      new Kiln.Field {Attribute = "Cd", Format = Kiln.Unorm8, Size = 4, Offset = (UIntPtr)12}};
    Kiln.Expect(Kiln.kiln_snapshot_write_vertices(
        snapshot, new Kiln.Range {Count = (uint)vertexCount}, fields, (UIntPtr)2, (UIntPtr)16,
        Kiln.Unity, vertices, (UIntPtr)(16 * vertices.Length)));
    Kiln.Expect(Kiln.kiln_snapshot_write_indices(
        snapshot, new Kiln.Range {Count = (uint)indexCount}, (UIntPtr)2, Kiln.Unity, indices,
        (UIntPtr)(2 * indices.Length)));
    Kiln.Expect(Kiln.kiln_destroy(snapshot));
    Kiln.Expect(Kiln.kiln_destroy(mesh));
    Kiln.Expect(Kiln.Run(mesh, "info"), Kiln.StaleHandle);

    bool isRight = indices.Length == 6 * 12 * 24 && Array.Exists(indices, index => index == 287) &&
                   Array.TrueForAll(vertices, vertex => vertex.X < -2 && vertex.A == 255) &&
                   Array.Exists(vertices, vertex => vertex.R < 230) &&
                   Array.Exists(vertices, vertex => vertex.R == 255);
    Console.WriteLine(isRight ? "C# has its buffers." : "The buffers are wrong.");
    return isRight ? 0 : 1;
  }
}
