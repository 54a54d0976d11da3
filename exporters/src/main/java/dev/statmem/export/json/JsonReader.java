package dev.statmem.export.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.statmem.Profile;
import dev.statmem.export.common.Names;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a JSON profile, or says why a stream is not one. */
public final class JsonReader {
  private static final int GZIP_FIRST_BYTE = 0x1f;
  private static final String READABLE =
      "; only JSON profiles, report pages and event logs can be read";
  private static final Set<String> IDENTITY = Set.of("format", "version");

  private JsonReader() {}

  /** Reads a whole stream, which stays open. A failure's message is a clause about "it". */
  public static Profile read(InputStream stream) throws IOException {
    Source source = new Source(stream);
    refuseOtherKinds(source);
    try (JsonParser json = JsonFormat.FACTORY.createParser(source)) {
      if (!startsWithObject(json)) {
        throw new IOException("it is not a JSON object" + READABLE);
      }
      return readProfile(json);
    } catch (StreamConstraintsException e) {
      throw new IOException(
          "it is over the limits of 1 GiB and "
              + JsonFormat.MAX_NESTING
              + " levels of nesting: "
              + e.getOriginalMessage(),
          e);
    } catch (JsonProcessingException e) {
      throw new IOException(describe(e, source.ended), e);
    } catch (Node.Invalid e) {
      throw new IOException("it is not a valid profile: " + e.getMessage(), e);
    }
  }

  private static void refuseOtherKinds(PushbackInputStream in) throws IOException {
    int first = in.read();
    switch (first) {
      case -1 -> throw new IOException("it is empty");
      case GZIP_FIRST_BYTE -> throw new IOException("it is gzipped, as pprof files are" + READABLE);
      default -> in.unread(first);
    }
  }

  private static boolean startsWithObject(JsonParser json) throws IOException {
    try {
      return json.nextToken() == JsonToken.START_OBJECT;
    } catch (JsonProcessingException notJson) {
      return false;
    }
  }

  private static Profile readProfile(JsonParser json) throws IOException {
    Document document = new Document();
    // Keys come in any order. A fault waits for the version, which may be the true cause.
    Node.@Nullable Invalid fault = null;
    for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
      json.nextToken();
      try {
        if (fault == null || IDENTITY.contains(key)) {
          document.read(key, json);
        }
      } catch (Node.Invalid e) {
        fault = e;
      }
      while (json.getParsingContext().getNestingDepth() > 1) {
        json.nextToken();
      }
    }
    checkIdentity(document);
    if (fault != null) {
      throw fault;
    }
    if (json.nextToken() != null) {
      throw new IOException("it goes on after the profile's end; were two files joined?");
    }
    return document.toProfile();
  }

  private static void checkIdentity(Document document) throws IOException {
    if (!document.get("format").is(JsonFormat.NAME)) {
      throw new IOException(
          "it is JSON, but not a Statmem profile: it lacks \"format\": \""
              + JsonFormat.NAME
              + "\"");
    }
    long version = document.get("version").signedInteger();
    if (version > JsonFormat.VERSION) {
      throw new IOException(
          "it has format version "
              + version
              + ", which is newer than the "
              + JsonFormat.VERSION
              + " that this release reads; upgrade Statmem");
    }
    if (version < 1) {
      throw document.get("version").invalid("1 or more");
    }
  }

  private static String describe(JsonProcessingException e, boolean ended) {
    if (ended) {
      return "it is truncated: the JSON ends before the profile does";
    }
    JsonLocation at = e.getLocation();
    String place = at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr();
    // The parser's advice on which of its features to enable is of no use to our users.
    String cause = e.getOriginalMessage().replaceFirst(": enable `.*", "");
    return "it is not well-formed JSON" + place + ": " + Names.printable(cause);
  }

  /** Notes whether the parser ran out of input, which its exceptions don't reliably tell. */
  private static final class Source extends PushbackInputStream {
    boolean ended;

    Source(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = super.read(bytes, offset, length);
      ended |= count < 0;
      return count;
    }
  }
}
