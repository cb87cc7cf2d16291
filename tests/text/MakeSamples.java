import java.io.*;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.*;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.avro.file.*;
import org.apache.avro.generic.*;
import org.apache.avro.util.Utf8;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.compress.*;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Usage: java -cp 'HADOOP_JARS/*' MakeSamples.java DIRECTORY RECORDS
 *
 * <p>Writes seeded files named SET.VARIANT with Hadoop's own classes, and as SET.txt what Hadoop's
 * -text prints for them. The lz4 variants need lz4-java on the class path, and the zstandard one
 * zstd-jni. Run it on Java 18 or older: later versions print some floats differently.
 */
public class MakeSamples {
    static final String SCHEMA = """
        {"type": "record", "name": "Event", "namespace": "a.b", "fields": [
          {"name": "numbers", "type": {"type": "array",
            "items": ["boolean", "int", "long", "float", "double"]}},
          {"name": "day", "type": {"type": "int", "logicalType": "date"}},
          {"name": "bytes", "type": "bytes", "default": "\\u0000"},
          {"name": "tags", "type": {"type": "map", "values": {"type": "map", "values": "null"}}},
          {"name": "text", "type": "string"},
          {"name": "any", "type": ["null", "string", "bytes", "Event",
            {"type": "enum", "name": "Suit", "namespace": "c", "symbols": ["HEARTS", "CLUBS"]},
            {"type": "fixed", "name": "Id", "size": 3},
            {"type": "record", "name": "Empty", "namespace": "", "fields": []},
            {"type": "array", "items": "c.Suit"}, {"type": "map", "values": "Id"}]}]}""";
    static final String[] PIECES = {
        "a", "word ", "\t", "\n", "\"", "\\", "/", "\0", "\u001f", "\u007f", "\u00e9", "\u4e2d",
        "\ud83d\ude00"};
    static final double[] EDGES = {
        0, -0.0, 1, 0.001, 0.0001, 1e7, 9999999, 2e23, 123456789, Double.NaN, Double.MIN_VALUE,
        Double.MAX_VALUE, Float.MIN_VALUE, Float.MAX_VALUE, Double.NEGATIVE_INFINITY};

    static final Configuration conf = new Configuration();
    static final Random random = new Random();
    static File directory;
    static int records;

    public static void main(String[] args) throws Exception {
        directory = new File(args[0]);
        records = Integer.parseInt(args[1]);
        conf.set("fs.file.impl", RawLocalFileSystem.class.getName()); // no .crc files
        conf.setInt("io.seqfile.compress.blocksize", records * 4);
        conf.setInt("io.compression.codec.snappy.buffersize", 512);
        conf.setInt("io.compression.codec.lz4.buffersize", 512);

        Supplier<Writable> longs = () -> new LongWritable(number());
        Supplier<Writable> texts = () -> new Text(text());
        for (String name : List.of("Gzip", "Default", "BZip2", "Snappy", "Lz4")) {
            if (name.equals("Lz4") && !has("net.jpountz.lz4.LZ4Factory"))
                continue;
            var codec = (CompressionCodec) ReflectionUtils.newInstance(
                Class.forName("org.apache.hadoop.io.compress." + name + "Codec"), conf);
            String suffix = codec.getDefaultExtension();
            lines("lines" + suffix, codec);
            sequence("pairs.record" + suffix + ".seq", CompressionType.RECORD, codec, longs, texts);
            sequence("pairs.block" + suffix + ".seq", CompressionType.BLOCK, codec, longs, texts);
            sequence("nulls.record" + suffix + ".seq", CompressionType.RECORD, codec,
                     () -> new VIntWritable((int) number()), NullWritable::get);
        }
        sequence("pairs.seq", CompressionType.NONE, null, longs, texts);
        sequence("maps.seq", CompressionType.NONE, null, () -> scalar(0), () -> map(2));
        sequence("reals.seq", CompressionType.NONE, null, () -> scalar(1), () -> scalar(2));
        sequence("bytes.seq", CompressionType.NONE, null, () -> scalar(3), () -> scalar(4));
        for (String codec : List.of("null", "deflate", "snappy", "bzip2", "zstandard"))
            if (!codec.equals("zstandard") || has("com.github.luben.zstd.Zstd"))
                avro("events." + codec + ".avro", codec);
    }

    static boolean has(String className) {
        return ClassLoader.getSystemResource(className.replace('.', '/') + ".class") != null;
    }

    static long number() {
        return random.nextLong() >> random.nextInt(64);
    }

    static double real() {
        return switch (random.nextInt(6)) {
            case 0 -> EDGES[random.nextInt(EDGES.length)];
            case 1 -> Double.longBitsToDouble(random.nextLong());
            case 2 -> Float.intBitsToFloat(random.nextInt());
            case 3 -> Math.scalb(1.0, random.nextInt(300) - 150);
            case 4 -> number();
            default -> random.nextInt(100000) * Math.pow(10, random.nextInt(40) - 15);
        };
    }

    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }

    /** UTF-8, in part malformed. */
    static byte[] text() {
        var text = new ByteArrayOutputStream();
        for (int i = random.nextInt(8); i > 0; i--) {
            text.writeBytes(Utf8.getBytesFor(PIECES[random.nextInt(PIECES.length)]));
            if (random.nextInt(8) == 0)
                for (byte b : bytes(random.nextInt(5)))
                    text.write(b | 0x80);
        }
        return text.toByteArray();
    }

    static Writable scalar(int kind) {
        return switch (kind) {
            case 0 -> new MD5Hash(bytes(16));
            case 1 -> new FloatWritable((float) real());
            case 2 -> new DoubleWritable(real());
            case 3 -> new IntWritable((int) number());
            case 4 -> new BytesWritable(bytes(random.nextInt(5)));
            case 5 -> new BooleanWritable(random.nextBoolean());
            case 6 -> new ByteWritable((byte) number());
            case 7 -> new ShortWritable((short) number());
            case 8 -> new VLongWritable(number());
            case 9 -> NullWritable.get();
            default -> new Text(text());
        };
    }

    /** Declares its classes in a fixed order, or Hadoop could not read the next record. */
    static Writable map(int depth) {
        var map = new MapWritable();
        for (int kind : new int[] {2, 6, 7})
            map.put(new IntWritable(kind), scalar(kind));
        for (int i = random.nextInt(depth * depth * 4 + 1); i > 0; i--)
            map.put(scalar(random.nextInt(12)),
                    depth > 0 && random.nextInt(8) == 0 ? map(depth - 1) : scalar(random.nextInt(12)));
        return map;
    }

    static Object datum(Schema schema) {
        switch (schema.getType()) {
        case RECORD:
            var record = new GenericData.Record(schema);
            for (Schema.Field field : schema.getFields())
                record.put(field.pos(), datum(field.schema()));
            return record;
        case ARRAY:
            var items = new ArrayList<>();
            for (int i = random.nextInt(5); i > 0; i--)
                items.add(datum(schema.getElementType()));
            return items;
        case MAP:
            var entries = new LinkedHashMap<>();
            for (int i = random.nextInt(5); i > 0; i--)
                entries.put(new Utf8(text()), datum(schema.getValueType()));
            return entries;
        case UNION: return datum(schema.getTypes().get(random.nextInt(schema.getTypes().size())));
        case ENUM:
            return new GenericData.EnumSymbol(schema, schema.getEnumSymbols().get(random.nextInt(2)));
        case FIXED: return new GenericData.Fixed(schema, bytes(schema.getFixedSize()));
        case STRING: return new Utf8(text());
        case BYTES: return ByteBuffer.wrap(bytes(random.nextInt(6)));
        case INT: return (int) number();
        case LONG: return number();
        case FLOAT: return (float) real();
        case DOUBLE: return real();
        case BOOLEAN: return random.nextBoolean();
        default: return null;
        }
    }

    /** Every variant of a set gets the same data. */
    static File start(String name) {
        random.setSeed(1);
        return new File(directory, name);
    }

    static void lines(String name, CompressionCodec codec) throws Exception {
        File file = start(name);
        try (var out = codec.createOutputStream(new FileOutputStream(file))) {
            for (int i = 0; i < records; i++)
                out.write(text());
            out.write(Utf8.getBytesFor("more than one chunk\n".repeat(60)));
        }
        print(file);
    }

    static void sequence(String name, CompressionType type, CompressionCodec codec,
                         Supplier<Writable> keys, Supplier<Writable> values) throws Exception {
        File file = start(name);
        var metadata = new SequenceFile.Metadata();
        metadata.set(new Text("made by"), new Text("MakeSamples"));
        try (var writer = SequenceFile.createWriter(
                 conf, SequenceFile.Writer.file(new Path(file.toURI())),
                 SequenceFile.Writer.keyClass(keys.get().getClass()),
                 SequenceFile.Writer.valueClass(values.get().getClass()),
                 SequenceFile.Writer.metadata(metadata),
                 SequenceFile.Writer.compression(type, codec))) {
            for (int i = 0; i < records; i++) {
                writer.append(keys.get(), values.get());
                if (i == 2)
                    writer.sync();
            }
        }
        print(file);
    }

    static void avro(String name, String codec) throws Exception {
        File file = start(name);
        Schema schema = new Schema.Parser().parse(SCHEMA);
        try (var writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            writer.setCodec(CodecFactory.fromString(codec)).setSyncInterval(records * 32);
            writer.create(schema, file);
            for (int i = 0; i < records; i++)
                writer.append(datum(schema));
        }
        print(file);
    }

    static void print(File file) throws Exception {
        var text = new ByteArrayOutputStream();
        System.setOut(new PrintStream(text));
        if (new FsShell(conf).run(new String[] {"-text", file.toURI().toString()}) != 0)
            throw new IOException("-text failed on " + file);
        var expected = new File(directory, file.getName().split("\\.")[0] + ".txt").toPath();
        if (Files.exists(expected) && !Arrays.equals(Files.readAllBytes(expected), text.toByteArray()))
            throw new IOException(file + " differs from the rest of its set");
        Files.write(expected, text.toByteArray());
    }
}
